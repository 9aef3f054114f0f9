#include "runner/result/checker_findings.h"

void checker_finding_list_clear(struct checker_finding_list *checker_findings)
{
    FOR_EACH (finding, *checker_findings) {
        g_free(finding->text);
        g_free(finding->kernel);
        g_free(finding->place);
        g_free(finding->source_line);
        g_free(finding->space);
    }
    g_free(checker_findings->items);
    *checker_findings = (struct checker_finding_list){0};
}
