#include "export/listing/ending.h"

#include "core/model/model.h"
#include "export/listing/api_export.h"

static bool has_work(const struct model *model, uint32_t queue)
{
    const struct call *last = model_object(model, queue)->last_queued;
    return last && !(call_blocks(last) && model_waits_for_queue(model, last));
}

/* The call's first argument is the object; any other is 0. */
static struct call *call_on(call_id id, uint32_t object)
{
    struct call *call = call_new(id);
    call->arguments[0] = value_object(object);
    return call;
}

static GPtrArray *ending_calls(const struct trace *trace, bool is_to_hang)
{
    const struct api_export *api = api_exports[trace_api(trace)];
    AUTO(model) model = model_new(trace);
    GPtrArray *calls = g_ptr_array_new();
    FOR_EACH (event, trace->objects) {
        if (!is_to_hang && model_is_unset_event(model, event->id, UINT64_MAX) &&
            !model_object(model, event->id)->end)
            g_ptr_array_add(calls, call_on(api->signal_event, event->id));
    }
    FOR_EACH (queue, trace->objects) {
        if (queue->kind == OBJECT_QUEUE && has_work(model, queue->id) &&
            !model_object(model, queue->id)->end)
            g_ptr_array_add(calls, call_on(api->finish_queue, queue->id));
    }
    return calls;
}

void trace_add_ending(struct trace *trace, bool is_to_hang)
{
    uint64_t clock = 0;
    FOR_EACH (call, trace->calls) {
        if ((*call)->id == CALL_hostExit)
            return;
        clock = MAX(clock, MAX((*call)->began, (*call)->ended));
    }

    g_autoptr(GPtrArray) calls = ending_calls(trace, is_to_hang);
    for (size_t i = 0; i < calls->len; i++) {
        struct call *call = calls->pdata[i];
        call->thread = trace->calls.items[0]->thread;
        call->began = ++clock;
        call->ended = ++clock;
        trace_add_call(trace, call);
    }
}
