/* The process exits, and tears the driver down, while commands are still to run. */
#include "diagnosis/rules/rules.h"

/* The last command that the host never saw complete, or NULL. */
static const struct call *find_unfinished(const struct diagnosis_context *context)
{
    for (size_t i = context->trace->calls.count; i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        if (call_has(call, EFFECT_ENQUEUE) && call->status == 0 &&
            !model_seen_complete(context->model, call, UINT64_MAX))
            return call;
    }
    return NULL;
}

bool rule_unfinished_at_exit(struct diagnosis_context *context)
{
    const struct call *last = context->fault->during_exit ? find_unfinished(context) : NULL;
    if (!last || context->fault->place == PLACE_APPLICATION)
        return false;

    cite_call(context, "Nothing waited for", last);
    return conclude(context, BLAMES_NOBODY,
                    "The process exits with commands unfinished, the last being %s, so the driver "
                    "is still %s while its libraries are torn down; call %s before the exit.",
                    command_phrase(context, last),
                    context->fault->place == PLACE_COMPILER ? "compiling" : "at work",
                    context_rules(context)->queue_wait);
}
