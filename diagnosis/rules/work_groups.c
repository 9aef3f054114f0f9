/* A kernel with barriers fails in the way that the driver runs its work-groups. */
#include "diagnosis/rules/rules.h"
#include "diagnosis/runs/checks.h"
#include "diagnosis/runs/narrow.h"

bool rule_work_groups(struct diagnosis_context *context)
{
    if (!is_kernel_fault(context) || !context->row || !context->checker ||
        !context_checks(context)->is_complete || !fault_needs_groups(context))
        return false;

    add_evidence(context,
                 "The fault goes away where each work-item runs by itself, with the same ids.");
    return conclude(context, SUSPECTS_DRIVER,
                    "Kernel %s, whose work-items work together, %s when the driver runs them in "
                    "groups, though the same groups run to their end under the checker.",
                    context->launch.name,
                    context->fault->kind == FAULT_HANG
                        ? "hangs"
                        : phrase(context, "ends in %s", fault_phrase(context)));
}
