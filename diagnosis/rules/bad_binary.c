/* The driver faults while it loads a program that was not made from source. */
#include "core/edit/dependence.h"
#include "diagnosis/rules/rules.h"
#include "diagnosis/runs/trials.h"

/* The call that loaded the binary that the call at fault works on, or NULL. */
static const struct call *find_loader(const struct diagnosis_context *context)
{
    const struct call *call = context->call;
    if (!call || (call_api(call)->result_kind != OBJECT_PROGRAM && !call_has(call, EFFECT_BUILD)))
        return NULL;

    uint32_t program = call_value(call, MEANS_PROGRAM)->object;
    const struct call *maker = program ? model_object(context->model, program)->maker : call;
    return maker && call_value(maker, MEANS_BINARY)->kind != VALUE_NULL ? maker : NULL;
}

static enum trial try_loading_alone(struct diagnosis_context *context)
{
    g_autofree bool *needed = trace_needed_calls(context->trace, context->call->began);
    AUTO(trace) alone = trace_with_calls(context->trace, needed);
    return try_change(context, alone, "loading the binary alone");
}

bool rule_bad_binary(struct diagnosis_context *context)
{
    const struct call *loader = find_loader(context);
    enum trial trial = loader ? try_loading_alone(context) : TRIAL_CURED;
    if (trial == TRIAL_CURED)
        return false;

    const struct value *given = call_value(loader, MEANS_BINARY);
    const struct value *binary = given->kind == VALUE_LIST ? value_item(given, 0) : given;
    size_t size = value_byte_count(binary);

    cite_call(context, "The call:", context->call);
    add_evidence(context, "The fault: %s.", fault_phrase(context));
    return conclude(
        context, BLAMES_NOBODY, "The driver %s while it loads the binary%s%s given to %s%s.",
        context->call->status ? "returns an error" : "faults", size ? " of " : "",
        size ? size_phrase(context, size) : "", call_phrase(context, loader),
        trial == TRIAL_UNCHANGED
            ? "; those bytes alone do it, so they are damaged or the driver misreads them"
            : "");
}
