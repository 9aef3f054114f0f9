/* The fault goes with a conversion's value, though no access out of bounds could be named. */
#include "diagnosis/access/conversion.h"
#include "diagnosis/rules/rules.h"

bool rule_bad_conversion(struct diagnosis_context *context)
{
    const struct site *site = is_kernel_fault(context) ? context_conversions(context)->cause : NULL;
    if (!site)
        return false;

    const char *conversion =
        conversion_phrase(context, &(struct bad_access){0}, &(struct index_origin){0});
    if (site->program == context->launch.program)
        cite_line(context, site->line);
    return conclude(context, SHOWS_VIOLATION, "The %s in kernel %s comes from %s.",
                    fault_name(context->fault), context->launch.name, conversion);
}
