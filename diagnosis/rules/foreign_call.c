/* The application made a call that the trace cannot describe, so later rules would guess. */
#include "diagnosis/rules/rules.h"

static struct string_list foreign_names(const struct trace *trace)
{
    struct string_list names = {0};
    FOR_EACH (call, trace->calls) {
        if (!call_has(*call, EFFECT_UNREPLAYABLE))
            continue;

        g_autofree char *foreign = value_text(call_value(*call, MEANS_NAME));
        const char *name = foreign ?: call_api(*call)->name;
        if (!string_list_has(&names, name))
            string_list_add(&names, "%s", name);
    }
    return names;
}

static bool is_independent(const struct diagnosis_context *context)
{
    enum fault_place place = context->fault->place;
    if (place == PLACE_COMPILER || place == PLACE_APPLICATION)
        return true;
    if (context->call && call_has(context->call, EFFECT_BUILD))
        return true;

    /* A replay leaves those calls out, and has shown the fault even so. */
    return context->row != NULL;
}

static const char *place_phrase(struct diagnosis_context *context)
{
    const struct fault *fault = context->fault;
    const struct call *call = context->call;
    if (fault->place == PLACE_KERNEL && fault->kernel)
        return phrase(context, " in kernel %s", fault->kernel);
    if (!call || (!fault_is_inside_call(fault) && !fault_is_failed_call(fault)))
        return "";

    const char *name = call->id == CALL_hostForeignCall
                           ? keep(context, value_text(call_value(call, MEANS_NAME)))
                           : call_phrase(context, call);
    return phrase(context, fault_is_inside_call(fault) ? " inside %s" : " after %s failed",
                  name ?: "an extension");
}

bool rule_foreign_call(struct diagnosis_context *context)
{
    SCOPED(string_list) names = foreign_names(context->trace);
    if (names.count == 0 || is_independent(context))
        return false;

    cite_call(context, "The call:", context->call);
    return conclude(context, BLAMES_NOBODY,
                    "%s comes%s, and its cause cannot be told: the application called %s, whose "
                    "arguments and effects are not recorded.",
                    capitalized(context, fault_phrase(context)), place_phrase(context),
                    keep(context, string_list_in_prose(&names)));
}
