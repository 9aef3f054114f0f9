/* A function near the top of the stack was given a null pointer. */
#include "core/report/gaps.h"
#include "diagnosis/rules/rules.h"

bool rule_null_argument(struct diagnosis_context *context)
{
    const struct fault *fault = context->fault;
    bool is_outside = fault->place == PLACE_APPLICATION;

    /* With a trace, the later rules know more about the driver than its frames show. */
    if (!is_outside && context->trace->calls.count > 0)
        return false;

    SCOPED(string_list) nulls = report_null_arguments(context->report);
    if (nulls.count == 0)
        return false;

    for (size_t i = 1; i < nulls.count; i++)
        add_evidence(context, "Also, %s.", nulls.items[i]);

    bool is_shown = fault->has_address && fault->address < NULL_PAGE_SIZE;
    return conclude(context, is_outside && is_shown ? SHOWS_VIOLATION : BLAMES_NOBODY,
                    "%s%s comes %sfrom a null pointer: %s.", fault_phrase(context),
                    is_outside ? phrase(context, ", outside any %s call,", api_title(context)) : "",
                    is_shown ? "" : "perhaps ", nulls.items[0]);
}
