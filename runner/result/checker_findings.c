#include "runner/result/checker_findings.h"

void checker_finding_list_clear(struct checker_finding_list *findings)
{
    FOR_EACH (finding, *findings) {
        g_free(finding->text);
        g_free(finding->kernel);
        g_free(finding->place);
        g_free(finding->source_line);
        g_free(finding->space);
    }
    g_free(findings->items);
    *findings = (struct checker_finding_list){0};
}
