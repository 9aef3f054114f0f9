/* A kernel faults that `ptx` cannot run, so the calls are all that there is to go by. */
#include "api/cuda/rules/given_memory.h"
#include "api/cuda/rules/own_rules.h"
#include "core/trace/call_text.h"
#include "diagnosis/runs/checks.h"

/* "; `out` is memory that cuMemFree (…) had freed", or "". */
static const char *freed_phrase(struct diagnosis_context *context)
{
    FOR_EACH (argument, context->launch.arguments) {
        const struct call *release =
            model_ended_by(context->model, bound_object(context, argument), context->call->began);
        if (release)
            return phrase(context, ", and %s is memory that %s had freed",
                          argument_name_phrase(context, argument), call_phrase(context, release));
    }
    return "";
}

/* A GPU's dump may have shown the instruction and the warp, which follow the title in its row. */
static const char *dumped_place(const struct diagnosis_context *context)
{
    const char *detail =
        context->row && context->device != context->checker ? context->row->detail : NULL;
    const char *place = detail ? g_strrstr(detail, ": ") : NULL;
    return place ? place + strlen(": ") : NULL;
}

bool rule_no_source(struct diagnosis_context *context)
{
    if (context->fault->kind != FAULT_DEVICE || !is_kernel_fault(context))
        return false;

    const struct replay_result *result = context_checks(context)->result;
    if (!is_binary_only(context) && !(result && result->ending == ENDING_UNSUPPORTED))
        return false;

    cite_call(context, "Launched by", context->call);
    cite_given_memory(context);
    const char *place = dumped_place(context);
    return conclude(context, BLAMES_NOBODY, "%s ends in %s%s; %s known, as %s.",
                    capitalized(context, command_phrase(context, context->call)),
                    keep(context, status_text(context->fault->status)), freed_phrase(context),
                    place ? phrase(context, "the GPU shows %s, and no more is", place)
                          : "its line and thread are not",
                    obstacle_phrase(context));
}
