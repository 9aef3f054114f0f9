#include "check/formats/text.h"

#include "check/formats/formats.h"
#include "check/suppressions.h"
#include "core/base/plain_text.h"
#include "core/report/signature.h"

enum {
    MOST_NAMED_TESTS = 5
};

static void add_fact(GString *text, const char *label, const char *value)
{
    g_autofree char *plain = plain_line(value);
    if (value)
        g_string_append_printf(text, "  %-9s %s\n", label, plain);
}

static void add_place(GString *text, const char *label, struct file_line place, const char *remark)
{
    if (!place.line && !remark)
        return;

    g_autoptr(GString) value = g_string_new(NULL);
    if (place.line)
        g_string_printf(value, "%s%s%d: ", place.file ?: "line", place.file ? ":" : " ",
                        place.line);
    g_string_append(value, remark ?: "?");
    add_fact(text, label, value->str);
}

static void add_tests(GString *text, const struct string_list *tests)
{
    for (size_t i = 0; i < MIN(tests->count, MOST_NAMED_TESTS); i++)
        add_fact(text, i == 0 ? "Test" : "", tests->items[i]);
    if (tests->count > MOST_NAMED_TESTS)
        g_string_append_printf(text, "  %-9s and %zu more\n", "", tests->count - MOST_NAMED_TESTS);
}

static const char *text_in(const struct finding *finding, const char *part, const char *name)
{
    return json_string_value(json_object_get(json_object_get(finding->place, part), name));
}

char *finding_title(const struct finding *finding)
{
    SCOPED(signature) signature = report_signature(finding->report);
    return plain_line(signature.title);
}

char *finding_details(const struct finding *finding)
{
    GString *text = g_string_new(NULL);
    add_fact(text, "Cause", finding->diagnosis.cause);
    add_place(text, "At", finding_location(finding), text_in(finding, "location", "statement"));
    add_place(text, "Caller", finding_caller(finding), text_in(finding, "caller", "function"));
    add_tests(text, &finding->tests);

    g_autofree char *suppression = suppression_for(finding);
    if (!finding->suppression) {
        add_fact(text, "Suppress", suppression);
        add_fact(text, "Report", finding->report->id);
    }
    return g_string_free(text, FALSE);
}

static void add_summary(GString *text, const struct check_result *result)
{
    size_t open = finding_list_count_open(&result->findings);
    if (open > 0)
        g_string_append_printf(text, "%zu finding%s", open, open == 1 ? "" : "s");
    else if (result->coverage.is_cut_short)
        g_string_append(text, "No findings, but the check is incomplete");
    else
        g_string_append(text, "No findings");

    if (result->findings.count > open)
        g_string_append_printf(text, "; %zu suppressed", result->findings.count - open);
    g_string_append(text, open ? ". `crashtool triage REPORT` makes a reproducer.\n" : ".\n");
}

char *check_as_text(const struct check_result *result)
{
    GString *text = g_string_new(NULL);
    FOR_EACH (finding, result->findings) {
        if (finding->suppression)
            continue;

        g_autofree char *title = finding_title(finding);
        g_autofree char *details = finding_details(finding);
        g_string_append_printf(text, "%s: %s\n%s\n", finding_rule(finding), title, details);
    }

    SCOPED(string_list) sentences = coverage_sentences(&result->coverage);
    FOR_EACH (sentence, sentences) {
        g_autofree char *plain = plain_line(*sentence);
        g_string_append_printf(text, "%s\n", plain);
    }
    add_summary(text, result);
    return g_string_free(text, FALSE);
}
