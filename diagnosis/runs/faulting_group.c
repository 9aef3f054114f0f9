#include "diagnosis/runs/faulting_group.h"

#include "core/edit/isolate.h"
#include "diagnosis/runs/narrow.h"

struct trace *trace_of_faulting_group(const struct diagnosis_request *request,
                                      const struct diagnosis *diagnosis)
{
    const struct call *call = trace_call(request->report->trace, diagnosis->call_number);
    if (!call || !diagnosis->item.dimensions)
        return NULL;

    struct diagnosis_request quiet = *request;
    quiet.listener = NULL;
    SCOPED(diagnosis_context) context = diagnosis_context_new(&quiet);
    context_set_call(&context, call);

    const struct replay_result *before =
        is_about_launch(&context) ? contents_before(&context, call) : NULL;
    AUTO(trace) isolated =
        before ? trace_of_launch(context.trace, call->began,
                                 &(struct snapshot){before->placements, before->contents})
               : NULL;
    if (!isolated)
        return NULL;

    uint64_t work_item[] = {diagnosis->item.x, diagnosis->item.y, diagnosis->item.z};
    return trace_with_work_item(&context, isolated, work_item, (int64_t[MAX_DIMENSIONS]){0});
}
