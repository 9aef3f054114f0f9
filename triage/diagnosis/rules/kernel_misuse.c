/* What the checker finds in the kernel at fault, besides an access out of bounds. */
#include "triage/diagnosis/rules.h"
#include "triage/diagnosis/runs/checks.h"

/* Finds such a complaint about the kernel at fault, cites it, and says where it is. */
static const char *find_complaint(struct inquiry *inquiry, enum complaint_kind kind)
{
    FOR_EACH (complaint, *inquiry_complaints(inquiry)) {
        if (complaint->kind != kind || g_strcmp0(complaint->kernel, inquiry->launch.name) != 0)
            continue;

        add_evidence(inquiry, "Oclgrind says: %s.", complaint->text);
        cite_line(inquiry, complaint->line);
        return complaint->line ? phrase(inquiry, " at %s", line_phrase(inquiry, complaint->line))
                               : "";
    }
    return NULL;
}

bool rule_divergence(struct inquiry *inquiry)
{
    bool applies = is_about_launch(inquiry) && inquiry->fault->place != PLACE_REJECTED_CALL;
    const char *place = applies ? find_complaint(inquiry, COMPLAINT_DIVERGENCE) : NULL;
    if (!place)
        return false;

    return conclude(inquiry, VERDICT_VIOLATION,
                    "In kernel %s, only some work-items of a group reach the barrier%s; OpenCL C "
                    "needs all or none to, and the result here is %s.",
                    inquiry->launch.name, place,
                    inquiry->fault->kind == FAULT_HANG ? "a hang" : fault_name(inquiry->fault));
}

bool rule_unaligned_access(struct inquiry *inquiry)
{
    const char *place =
        is_kernel_fault(inquiry) ? find_complaint(inquiry, COMPLAINT_UNALIGNED) : NULL;
    if (!place)
        return false;

    return conclude(inquiry, VERDICT_VIOLATION,
                    "Kernel %s makes a misaligned access%s, through a pointer that is not aligned "
                    "as its type needs; use vloadn and vstoren for such data.",
                    inquiry->launch.name, place);
}
