/* A kernel with barriers fails in the way that the driver runs its work-groups. */
#include "triage/diagnosis/rules.h"
#include "triage/diagnosis/runs/checks.h"
#include "triage/diagnosis/runs/narrow.h"

bool rule_work_groups(struct inquiry *inquiry)
{
    if (!is_kernel_fault(inquiry) || !inquiry->row || !inquiry->checker ||
        !inquiry_checks(inquiry)->is_complete || !fault_needs_groups(inquiry))
        return false;

    add_evidence(inquiry,
                 "The fault goes away where each work-item runs by itself, with the same ids.");
    return conclude(inquiry, VERDICT_SUSPECT_DRIVER,
                    "Kernel %s, whose work-items work together, %s when the driver runs them in "
                    "groups, though the same groups run to their end under the checker.",
                    inquiry->launch.name,
                    inquiry->fault->kind == FAULT_HANG
                        ? "hangs"
                        : phrase(inquiry, "ends in %s", fault_phrase(inquiry)));
}
