/* What the checker finds in the kernel at fault, besides an access out of bounds. */
#include "diagnosis/rules/rules.h"
#include "diagnosis/runs/checks.h"

/* Finds such a finding about the kernel at fault, cites it, and says where it is. */
static const char *find_finding(struct diagnosis_context *context, enum checker_finding_kind kind)
{
    FOR_EACH (finding, *context_checker_findings(context)) {
        if (finding->kind != kind || g_strcmp0(finding->kernel, context->launch.name) != 0)
            continue;

        add_evidence(context, "Oclgrind says: %s.", finding->text);
        cite_line(context, finding->line);
        return finding->line ? phrase(context, " at %s", line_phrase(context, finding->line)) : "";
    }
    return NULL;
}

bool rule_divergence(struct diagnosis_context *context)
{
    bool applies = is_about_launch(context) && !fault_is_failed_call(context->fault);
    const char *place = applies ? find_finding(context, FINDING_DIVERGENCE) : NULL;
    if (!place)
        return false;

    return conclude(context, SHOWS_VIOLATION,
                    "In kernel %s, only some work-items of a group reach the barrier%s; OpenCL C "
                    "needs all or none to, and the result here is %s.",
                    context->launch.name, place,
                    context->fault->kind == FAULT_HANG ? "a hang" : fault_name(context->fault));
}

bool rule_unaligned_access(struct diagnosis_context *context)
{
    const char *place = is_kernel_fault(context) ? find_finding(context, FINDING_UNALIGNED) : NULL;
    if (!place)
        return false;

    return conclude(context, SHOWS_VIOLATION,
                    "Kernel %s makes a misaligned access%s, through a pointer that is not aligned "
                    "as its type needs; use vloadn and vstoren for such data.",
                    context->launch.name, place);
}
