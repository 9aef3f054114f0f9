#include "core/model/written.h"

static enum written written_by(const struct model *model, const struct call *call, uint32_t whole)
{
    enum written written = WRITTEN_NONE;
    SCOPED(access_list) accesses = model_accesses(model, call);
    FOR_EACH (access, accesses) {
        if (access->whole != whole || !access->writes)
            continue;

        bool is_all = call_has(call, EFFECT_CREATE) ||
                      (access->is_exact && access->size >= model_object(model, whole)->size);
        written = MAX(written, is_all ? WRITTEN_ALL : WRITTEN_SOME);
    }
    return written;
}

enum written model_written(const struct model *model, uint32_t whole, uint64_t number)
{
    const struct trace *trace = model->trace;
    const struct call *maker = model_object(model, whole)->maker;
    enum written written = WRITTEN_NONE;
    size_t end = trace_call_index(trace, number);
    for (size_t i = maker ? trace_call_index(trace, maker->began) : end;
         i < end && written != WRITTEN_ALL; i++) {
        enum written own = written_by(model, trace->calls.items[i], whole);
        written = MAX(written, own);
    }
    return written;
}
