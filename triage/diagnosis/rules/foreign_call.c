/* The application made a call that the trace cannot describe, so later rules would guess. */
#include "triage/diagnosis/objects.h"
#include "triage/diagnosis/rules.h"

static struct string_list foreign_names(const struct trace *trace)
{
    struct string_list names = {0};
    FOR_EACH (call, trace->calls) {
        if (!call_is(*call, TRAIT_UNREPLAYABLE))
            continue;

        g_autofree char *foreign = value_text(call_argument(*call, "name"));
        const char *name = foreign ?: call_api(*call)->name;
        if (!string_list_has(&names, name))
            string_list_add(&names, "%s", name);
    }
    return names;
}

static bool is_independent(const struct inquiry *inquiry)
{
    enum fault_place place = inquiry->fault->place;
    if (place == PLACE_COMPILER || place == PLACE_APPLICATION)
        return true;
    if (inquiry->call && call_is(inquiry->call, TRAIT_BUILD))
        return true;

    /* A replay leaves those calls out, and has shown the fault even so. */
    return inquiry->row != NULL;
}

static const char *place_phrase(struct inquiry *inquiry)
{
    const struct fault *fault = inquiry->fault;
    const struct call *call = inquiry->call;
    if (fault->place == PLACE_KERNEL && fault->kernel)
        return phrase(inquiry, " in kernel %s", fault->kernel);
    if (!call || (fault->place != PLACE_CALL && fault->place != PLACE_REJECTED_CALL))
        return "";

    const char *name = call->id == CALL_hostForeignCall
                           ? keep(inquiry, value_text(call_argument(call, "name")))
                           : call_phrase(inquiry, call);
    return phrase(inquiry, fault->place == PLACE_CALL ? " inside %s" : " after %s failed",
                  name ?: "an extension");
}

bool rule_foreign_call(struct inquiry *inquiry)
{
    SCOPED(string_list) names = foreign_names(inquiry->trace);
    if (names.count == 0 || is_independent(inquiry))
        return false;

    cite_call(inquiry, "The call:", inquiry->call);
    return conclude(inquiry, VERDICT_OPEN,
                    "%s comes%s, and its cause cannot be told: the application called %s, whose "
                    "arguments and effects are not recorded.",
                    capitalized(inquiry, fault_phrase(inquiry)), place_phrase(inquiry),
                    keep(inquiry, string_list_in_prose(&names)));
}
