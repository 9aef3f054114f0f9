/* The call at fault breaks a condition of the specification, or was refused for another reason. */
#include "core/trace/call_text.h"
#include "diagnosis/rules/rules.h"

/* An error that went unheeded often leaves the null handle or unset argument that fails later. */
static void cite_earlier_failure(struct diagnosis_context *context)
{
    for (size_t i = trace_call_index(context->trace, context->call->began); i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        if (call->status == 0 || call_has(call, EFFECT_QUERY))
            continue;

        const char *broken = context_rules(context)->broken_condition(context, call);
        add_evidence(context, "Before it, %s returned %s%s%s.", call_phrase(context, call),
                     keep(context, status_text(call->status)), broken ? ": " : "", broken ?: "");
        return;
    }
}

bool rule_invalid_call(struct diagnosis_context *context)
{
    const struct call *call = context->call;
    const char *broken = call ? context_rules(context)->broken_condition(context, call) : NULL;
    if (!broken)
        return false;

    cite_call(context, "The call:", call);
    cite_earlier_failure(context);
    if (call->status != 0)
        return conclude(
            context, SHOWS_VIOLATION, "The application gave up after %s returned %s: %s.",
            call_phrase(context, call), keep(context, status_text(call->status)), broken);

    add_evidence(context, "The driver did not return an error for it: %s.", fault_phrase(context));
    return conclude(context, SHOWS_VIOLATION, "%s is invalid: %s.", call_phrase(context, call),
                    broken);
}

bool rule_rejected_call(struct diagnosis_context *context)
{
    const struct fault *fault = context->fault;
    const struct call *call = context->call;

    if (!fault_is_failed_call(fault))
        return false;

    const char *name = call ? call_phrase(context, call) : fault->call ?: "A call";
    const char *status = keep(context, status_text(fault->status));
    if (call) {
        cite_call(context, "The call:", call);
        cite_earlier_failure(context);
    }

    return conclude(context, BLAMES_NOBODY, "%s returned %s, and the application then gave up.",
                    name, status);
}
