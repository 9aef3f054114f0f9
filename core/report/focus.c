#include "core/report/focus.h"

#include "core/model/exactness.h"
#include "core/trace/api_model.h"

char *focus_symbol(const struct report *report)
{
    const struct call *launch = report_call(report);
    if (!launch || !call_has(launch, EFFECT_LAUNCH) || !call_api_model(launch)->has_late_faults)
        return NULL;

    uint32_t kernel = call_value(launch, MEANS_KERNEL)->object;
    FOR_EACH (call, report->trace->calls) {
        if (kernel && (*call)->result.object == kernel)
            return value_text(call_value(*call, MEANS_NAME));
    }
    return NULL;
}

bool focus_would_help(const struct report *report)
{
    g_autofree char *symbol = focus_symbol(report);
    uint64_t launch = report->fault.call_number;
    return symbol && report->content == CONTENT_DATA &&
           launch_input_exactness(report->trace, launch, launch) != DATA_EXACT;
}
