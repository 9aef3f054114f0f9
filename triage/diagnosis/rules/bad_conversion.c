/* The fault goes with a conversion's value, though no access out of bounds could be named. */
#include "triage/diagnosis/conversion.h"
#include "triage/diagnosis/rules.h"

bool rule_bad_conversion(struct inquiry *inquiry)
{
    const struct site *site = is_kernel_fault(inquiry) ? inquiry_conversions(inquiry)->cause : NULL;
    if (!site)
        return false;

    const char *conversion =
        conversion_phrase(inquiry, &(struct bad_access){0}, &(struct index_origin){0});
    if (site->program == inquiry->launch.program)
        cite_line(inquiry, site->line);
    return conclude(inquiry, VERDICT_VIOLATION, "The %s in kernel %s comes from %s.",
                    fault_name(inquiry->fault), inquiry->launch.name, conversion);
}
