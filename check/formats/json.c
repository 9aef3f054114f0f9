#include "check/formats/formats.h"

static json_t *finding_to_json(const struct finding *finding)
{
    const struct report *report = finding->report;
    return json_pack("{so so so sO so sO sO so so}", "id", json_text(report->id), "rule",
                     json_text(finding_rule(finding)), "kernel", json_text(report->fault.kernel),
                     "location", json_object_get(finding->place, "location"), "text",
                     json_text(finding->diagnosis.cause), "work_item",
                     json_object_get(finding->place, "work_item"), "caller",
                     json_object_get(finding->place, "caller"), "test",
                     json_text(report_annotation(report, ANNOTATION_TEST)), "tests",
                     strings_to_json(&finding->tests));
}

char *check_as_json(const struct check_result *result)
{
    AUTO_JSON findings = json_array();
    FOR_EACH (finding, result->findings) {
        if (!finding->suppression)
            json_array_append_new(findings, finding_to_json(finding));
    }

    GString *text = g_string_new(NULL);
    json_append(text, findings);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
