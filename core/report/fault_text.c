#include "core/report/fault_text.h"

#include "core/trace/api_model.h"

char *fault_text(const struct fault *fault)
{
    SCOPED(symptom_description) description = fault_symptom(fault)->describe(fault);
    return g_steal_pointer(&description.seen);
}

char *fault_place_text(const struct fault *fault, enum api_id api)
{
    SCOPED(symptom_description) description = fault_symptom(fault)->describe(fault);
    if (description.sentence)
        return g_steal_pointer(&description.sentence);

    const char *what = description.noun;
    g_autofree char *call =
        g_strdup(fault->call) ?: g_strconcat("a call of ", api_models[api]->name, NULL);
    g_autofree char *kernel =
        fault->kernel ? g_strconcat("kernel ", fault->kernel, NULL) : g_strdup("a kernel");

    switch (fault->place) {
    case PLACE_KERNEL:
        return g_strdup_printf("The %s came while %s ran.", what, kernel);
    case PLACE_COMPILER:
        return g_strdup_printf("The %s came while the driver compiled %s.", what, kernel);
    case PLACE_CALL:
        return g_strdup_printf("The %s came inside %s.", what, call);
    case PLACE_DRIVER:
        return g_strdup_printf("The %s came in the driver, outside any known call or kernel.",
                               what);
    case PLACE_HEAP:
        return g_strdup("The heap was found corrupt; the damage was done earlier.");
    case PLACE_APPLICATION:
        return g_strdup_printf("The %s lies outside %s: no call or kernel was at fault.", what,
                               api_models[api]->name);
    default:
        return g_strdup_printf("Where the %s lies is not known.", what);
    }
}
