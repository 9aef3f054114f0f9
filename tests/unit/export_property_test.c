/* Whatever a trace holds, its exports are well-formed. */
#include "tests/unit/unit.h"

#include "core/base/files.h"
#include "core/base/scratch.h"
#include "export/export.h"
#include "tests/unit/random_trace.h"

enum {
    SEEDS = 24, /* EXPORT_SEEDS asks for more */
    SHORT_TRACE = 40,
    LONG_TRACE = 700,
    LONGEST_MAIL_LINE = 998,
};

static uint32_t seed_count(void)
{
    const char *asked = g_getenv("EXPORT_SEEDS");
    return asked ? (uint32_t)g_ascii_strtoull(asked, NULL, 10) : SEEDS;
}

/* NULL where the format cannot express the report. */
static char *export_text(const struct report *report, const char *name)
{
    const struct export_format *format = NULL;
    assert_ok(export_format_find(name, &format));

    SCOPED(exported) exported = {0};
    const struct findings none = {0};
    const struct export_request request = {.report = report, .findings = &none};
    AUTO(error) error = format->write(&request, &exported);
    if (error) {
        assert_contains(error->message,
                        report->device.api == API_CUDA ? " cannot " : "PyOpenCL cannot express");
        return NULL;
    }
    return g_strndup(g_bytes_get_data(exported.contents, NULL),
                     g_bytes_get_size(exported.contents));
}

static void save(const struct scratch *scratch, uint32_t seed, const char *suffix, const char *text)
{
    g_autofree char *path = g_strdup_printf("%s/seed%u.%s", scratch->path, seed, suffix);
    assert_ok(file_write(path, text, strlen(text)));
}

static void assert_silent(const struct scratch *scratch, const char *command)
{
    g_autofree char *checker_findings = NULL;
    int status = 0;
    assert_true(g_spawn_sync(scratch->path, (char *[]){"/bin/sh", "-c", (char *)command, NULL},
                             NULL, 0, NULL, NULL, NULL, &checker_findings, &status, NULL));
    assert_string_equal(checker_findings, "");
    assert_int_equal(status, 0);
}

TEST(any_trace_compiles_as_c_without_a_warning)
{
    AUTO(scratch) scratch = NULL;
    assert_ok(scratch_new(&scratch));

    for (uint32_t seed = 0; seed < seed_count(); seed++) {
        AUTO(report) report = random_report(seed, seed % 8 ? SHORT_TRACE : LONG_TRACE);
        g_autofree char *text = export_text(report, "c");
        if (report->device.api != API_CUDA)
            save(scratch, seed, "c", text);
    }
    assert_silent(scratch, "cc -Wall -Wextra -S *.c");
}

TEST(any_trace_is_valid_python_or_is_refused)
{
    AUTO(scratch) scratch = NULL;
    assert_ok(scratch_new(&scratch));

    /* Most random calls have an argument that PyOpenCL cannot pass, so the traces are short. */
    int written = 0;
    for (uint32_t seed = 0; seed < 100 * seed_count(); seed++) {
        AUTO(report) report = random_report(seed, 1 + seed % 3);
        g_autofree char *text = export_text(report, "python");
        if (text)
            save(scratch, seed, "py", text);
        written += text != NULL;
    }
    assert_true(written > 100);
    assert_silent(
        scratch,
        "/usr/bin/python3 -W error::DeprecationWarning -W error::SyntaxWarning -c 'import sys\n"
        "for name in sys.argv[1:]: compile(open(name).read(), name, \"exec\")' *.py");
}

TEST(any_report_gives_a_mail_of_plain_lines)
{
    for (uint32_t seed = 0; seed < 4 * seed_count(); seed++) {
        AUTO(report) report = random_report(seed, seed % 8 ? SHORT_TRACE : LONG_TRACE);
        g_autofree char *mail = export_text(report, "mail");
        assert_true(g_utf8_validate(mail, -1, NULL));
        assert_in_range(strlen(mail), 1, 32000);

        size_t column = 0;
        for (const char *byte = mail; *byte; byte++) {
            column = *byte == '\n' ? 0 : column + 1;
            assert_true(column <= LONGEST_MAIL_LINE && (*byte == '\n' || !g_ascii_iscntrl(*byte)));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_trace_compiles_as_c_without_a_warning),
        cmocka_unit_test(any_trace_is_valid_python_or_is_refused),
        cmocka_unit_test(any_report_gives_a_mail_of_plain_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
