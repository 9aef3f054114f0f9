/* What the checker finds in the kernel at fault, besides an access out of bounds. */
#include "diagnosis/rules/kernel_misuse.h"

#include "diagnosis/rules/rules.h"
#include "diagnosis/runs/checks.h"

/*
 * Cites such a finding about the kernel at fault, or about any where the program itself gave up.
 * NULL where there is none.
 */
static const struct checker_finding *cite_finding(struct diagnosis_context *context,
                                                  enum checker_finding_kind kind)
{
    bool is_outside = context->fault->place == PLACE_APPLICATION;
    FOR_EACH (finding, *context_checker_findings(context)) {
        const struct call *launch = is_outside ? finding_launch(context, finding) : context->call;
        if (finding->kind != kind || !launch ||
            g_strcmp0(finding->kernel, call_kernel_name(context->trace, launch)) != 0)
            continue;

        context_set_call(context, launch);
        add_evidence(context, "%s.", finding_phrase(context, finding));
        if (finding->file)
            context_take_line(context,
                              &(struct frame){.file = finding->file, .line = finding->line});
        return finding;
    }
    return NULL;
}

static const char *cite_place(struct diagnosis_context *context, int line)
{
    cite_line(context, line);
    return line ? phrase(context, " at %s", line_phrase(context, line)) : "";
}

bool rule_divergence(struct diagnosis_context *context)
{
    bool applies = (is_about_launch(context) && !fault_is_failed_call(context->fault)) ||
                   context->fault->place == PLACE_APPLICATION;
    const struct checker_finding *finding =
        applies ? cite_finding(context, FINDING_DIVERGENCE) : NULL;
    return finding && conclude_divergence(context, finding->line);
}

bool conclude_divergence(struct diagnosis_context *context, int line)
{
    const char *place = cite_place(context, line);
    return conclude(context, SHOWS_VIOLATION,
                    "In kernel %s, only some %ss of a %s reach the barrier%s, where %s "
                    "needs all or none to. The %s comes after that.",
                    context->launch.name, api_words(context)->item,
                    api_words(context)->counts_by_group ? api_words(context)->group : "group",
                    place, api_title(context), fault_name(context->fault));
}

bool rule_unaligned_access(struct diagnosis_context *context)
{
    const struct checker_finding *finding =
        is_kernel_fault(context) ? cite_finding(context, FINDING_UNALIGNED) : NULL;
    return finding && conclude_unaligned_access(context, finding->line);
}

bool conclude_unaligned_access(struct diagnosis_context *context, int line)
{
    const char *place = cite_place(context, line);
    return conclude(context, SHOWS_VIOLATION,
                    "Kernel %s makes a misaligned access%s, through a pointer that is not aligned "
                    "as its type needs; use vloadn and vstoren for such data.",
                    context->launch.name, place);
}
