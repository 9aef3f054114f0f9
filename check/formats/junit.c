#include "check/formats/formats.h"
#include "check/formats/text.h"
#include "check/suppressions.h"
#include "core/base/plain_text.h"

struct suite {
    GString *cases;
    size_t tests;
    size_t failures;
    size_t errors;
    size_t skipped;
};

/* XML has no way to write these two characters. */
static void append_escaped(GString *xml, const char *text)
{
    g_autofree char *plain = plain_text(text);
    g_autoptr(GString) allowed = g_string_new(plain);
    g_string_replace(allowed, "\uFFFE", "?", 0);
    g_string_replace(allowed, "\uFFFF", "?", 0);

    g_autofree char *escaped = g_markup_escape_text(allowed->str, -1);
    g_string_append(xml, escaped);
}

static void append_attribute(GString *xml, const char *name, const char *value)
{
    g_string_append_printf(xml, " %s=\"", name);
    append_escaped(xml, value);
    g_string_append_c(xml, '"');
}

static void open_case(struct suite *suite, const char *name)
{
    suite->tests++;
    g_string_append(suite->cases, "    <testcase classname=\"crashtool.check\"");
    append_attribute(suite->cases, "name", name);
    g_string_append_c(suite->cases, '>');
}

/* `element` may be NULL, for a case that passes. */
static void close_case(struct suite *suite, const char *element, const char *type,
                       const char *message, const char *body)
{
    GString *xml = suite->cases;
    if (element) {
        g_string_append_printf(xml, "<%s", element);
        if (type)
            append_attribute(xml, "type", type);
        append_attribute(xml, "message", message);
        g_string_append_c(xml, '>');
        append_escaped(xml, body);
        g_string_append_printf(xml, "</%s>", element);
    }
    g_string_append(xml, "</testcase>\n");
}

static void add_finding(struct suite *suite, const struct finding *finding)
{
    g_autofree char *name = suppression_for(finding);
    g_autofree char *details = finding_details(finding);
    open_case(suite, name);
    if (finding->suppression)
        close_case(suite, "skipped", NULL, finding->suppression, details);
    else
        close_case(suite, "failure", finding_rule(finding), finding->diagnosis.cause, details);

    suite->skipped += finding->suppression != NULL;
    suite->failures += finding->suppression == NULL;
}

static bool has_finding(const struct check_result *result, const char *kernel)
{
    FOR_EACH (finding, result->findings) {
        if (g_strcmp0(finding->report->fault.kernel, kernel) == 0)
            return true;
    }
    return false;
}

static void add_cases(struct suite *suite, const struct check_result *result, const char *coverage)
{
    FOR_EACH (finding, result->findings)
        add_finding(suite, finding);
    FOR_EACH (kernel, result->coverage.kernels) {
        if (!has_finding(result, *kernel)) {
            open_case(suite, *kernel);
            close_case(suite, NULL, NULL, NULL, NULL);
        }
    }

    /* So that a viewer shows no success where the exit status is 125. */
    if (result->coverage.is_cut_short && suite->failures == 0) {
        suite->errors++;
        open_case(suite, "the whole run");
        close_case(suite, "error", "incomplete", "The check is incomplete.", coverage);
    }
}

char *check_as_junit(const struct check_result *result)
{
    SCOPED(string_list) sentences = coverage_sentences(&result->coverage);
    g_autoptr(GString) coverage = g_string_new(NULL);
    FOR_EACH (sentence, sentences)
        g_string_append_printf(coverage, "%s\n", *sentence);

    g_autoptr(GString) cases = g_string_new(NULL);
    struct suite suite = {.cases = cases};
    add_cases(&suite, result, coverage->str);

    GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    g_string_append_printf(xml,
                           "  <testsuite name=\"crashtool check\" tests=\"%zu\" failures=\"%zu\" "
                           "errors=\"%zu\" skipped=\"%zu\">\n%s    <system-out>",
                           suite.tests, suite.failures, suite.errors, suite.skipped, cases->str);
    append_escaped(xml, coverage->str);
    g_string_append(xml, "</system-out>\n  </testsuite>\n</testsuites>\n");
    return g_string_free(xml, FALSE);
}
