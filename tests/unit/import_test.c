#include "core/base/files.h"
#include "core/report/file.h"
#include "import/import.h"
#include "tests/unit/unit.h"

enum {
    SEED = 1,
    DAMAGED_COPIES = 40,
    EDITS = 8,
    LONGEST_EDIT = 40,
};

static GString *trace_text(const char *path)
{
    g_autoptr(GBytes) fixture = NULL;
    assert_ok(file_read(path, IMPORT_SIZE_LIMIT, &fixture));
    return g_string_new(strstr(g_bytes_get_data(fixture, NULL), "\n-----\n"));
}

static void damage(GString *text, GRand *random)
{
    static const char troublesome[] = "\0\n\r\xff #()<>[]\"':=,/\\`";

    for (int edit = 0; edit < EDITS && text->len > 0; edit++) {
        int at = g_rand_int_range(random, 0, (int)text->len);
        int length = g_rand_int_range(random, 0, MIN(LONGEST_EDIT, (int)text->len - at));
        g_string_erase(text, at, length);
        g_string_insert_c(text, at,
                          troublesome[g_rand_int_range(random, 0, sizeof troublesome - 1)]);
    }
    g_string_truncate(text, g_rand_int_range(random, (int)text->len / 2, (int)text->len + 1));
}

/* Returns how many reports the text gave. */
static size_t assert_storable(const GString *text)
{
    g_autoptr(GBytes) input = g_bytes_new(text->str, text->len);
    SCOPED(report_list) reports = {0};
    AUTO(error) error = import_text(input, &reports);
    if (error)
        assert_contains(error->message, "no crash");

    FOR_EACH (report, reports) {
        g_autoptr(GBytes) json = report_to_json(*report);
        AUTO(report) loaded = NULL;
        assert_ok(report_from_json(json, &loaded));
    }
    return reports.count;
}

TEST(damaged_traces_give_a_refusal_or_reports_that_load)
{
    g_auto(GStrv) paths = NULL;
    assert_ok(folder_list("tests/fixtures/traces", ".txt", &paths));
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

    size_t reports = 0;
    for (char **path = paths; *path; path++) {
        for (int copy = 0; copy < DAMAGED_COPIES; copy++) {
            g_autoptr(GString) text = trace_text(*path);
            damage(text, random);
            reports += assert_storable(text);
        }
    }
    assert_true(reports > g_strv_length(paths));
}

TEST(the_largest_text_gives_a_report_that_loads)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int frame = 0; text->len < IMPORT_SIZE_LIMIT - 1000; frame++) {
        if (frame % 100 == 0)
            g_string_append_printf(text, "Thread %d (LWP 7):\n", frame + 1);
        g_string_append_printf(text, "#%d 0x1234 in f (a=1,b=1,c=1,d=1,e=1,f=1,g=1,h=1)\n",
                               frame % 100);
    }
    assert_int_equal(assert_storable(text), 1);
}

int main(void)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damaged_traces_give_a_refusal_or_reports_that_load),
        cmocka_unit_test(the_largest_text_gives_a_report_that_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
