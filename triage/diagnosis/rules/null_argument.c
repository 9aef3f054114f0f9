/* A function near the top of the stack was given a null pointer. */
#include "core/gaps.h"
#include "triage/diagnosis/rules.h"

bool rule_null_argument(struct inquiry *inquiry)
{
    const struct fault *fault = inquiry->fault;
    bool is_outside = fault->place == PLACE_APPLICATION;

    /* With a trace, the later rules know more about the driver than its frames show. */
    if (!is_outside && inquiry->trace->calls.count > 0)
        return false;

    SCOPED(string_list) nulls = report_null_arguments(inquiry->report);
    if (nulls.count == 0)
        return false;

    for (size_t i = 1; i < nulls.count; i++)
        add_evidence(inquiry, "Also, %s.", nulls.items[i]);

    bool is_shown = fault->has_address && fault->address < NULL_PAGE_SIZE;
    return conclude(inquiry, is_outside && is_shown ? VERDICT_VIOLATION : VERDICT_OPEN,
                    "%s%s comes %sfrom a null pointer: %s.", fault_phrase(inquiry),
                    is_outside ? ", outside any OpenCL call," : "", is_shown ? "" : "perhaps ",
                    nulls.items[0]);
}
