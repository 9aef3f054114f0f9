/* A forked child uses CUDA, which its parent had started. The driver refuses every call then. */
#include "api/cuda/rules/own_rules.h"
#include "core/report/frames.h"
#include "core/trace/call_text.h"

bool rule_context_after_fork(struct diagnosis_context *context)
{
    const struct host_change *fork = trace_fork(context->trace);
    const struct fault *fault = context->fault;
    if (!fork || fault->status != CODE_CUDA_ERROR_NOT_INITIALIZED)
        return false;

    const struct call *first = context->trace->calls.items[0];
    if (first->began < fork->from && !first->restores)
        cite_call(context, "The parent started CUDA with", first);
    cite_call(context, "The call:", context->call);

    const char *site =
        keep(context, site_text(trace_site(context->trace, &(struct call){.site = fork->site})));
    return conclude(context, SHOWS_VIOLATION,
                    "A child made by fork%s uses CUDA, which its parent had started, so %s returns %s; fork before the first CUDA call, or start the child anew, as Python's \"spawn\" does.",
                    site ? phrase(context, " (%s)", site) : "",
                    context->call ? call_phrase(context, context->call) : fault->call ?: "a call",
                    keep(context, status_text(fault->status)));
}
