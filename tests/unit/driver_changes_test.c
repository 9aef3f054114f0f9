#include "core/report/driver_changes.h"
#include "tests/unit/unit.h"

/* Rows are written "DRIVER VERSION OUTCOME HITS RUNS", with commas between them. */
static void expect(const char *rows, enum blame blame, enum fault_place place, const char *wanted)
{
    AUTO(report) report = report_new();
    SCOPED(findings) findings = {.diagnosis = {.cause = g_strdup("A cause."), .blame = blame}};
    report->fault.place = place;

    g_auto(GStrv) lines = g_strsplit(rows, ", ", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", -1);
        *list_add(&findings.replays.rows) = (struct replay){
            .driver = g_strdup(words[0]),
            .version = g_strdup(words[1]),
            .outcome = name_index(outcome_names, words[2]),
            .hits = (int)g_ascii_strtoll(words[3], NULL, 10),
            .runs = (int)g_ascii_strtoll(words[4], NULL, 10),
        };
    }

    g_autofree char *text = driver_changes_text(report, &findings);
    AUTO_JSON json = driver_changes_to_json(report, &findings);
    assert_string_equal(text ?: "", wanted);
    assert_int_equal(json_array_size(json) > 0, strstr(wanted, " in ") != NULL);
}

static void expect_of_driver(const char *rows, const char *wanted)
{
    expect(rows, BLAME_DRIVER, PLACE_KERNEL, wanted);
}

static void versions_are_read_in_their_order(void **state G_GNUC_UNUSED)
{
    expect_of_driver("P 10.0 passed 0 1, P 9.1 passed 0 1, P 3.1 reproduced 1 1",
                     "Fixed in P 9.1.");
    expect_of_driver("P 7.1 reproduced 1 1, P 5.0 reproduced 1 1, P 3.1 passed 0 1",
                     "Broke in P 5.0.");
    expect_of_driver("P 3 passed 0 1, P 5 reproduced 1 1, P 7 passed 0 1",
                     "Broke in P 5, fixed in 7.");
    expect_of_driver("P 3 reproduced 1 1, P 5 passed 0 1, P 7 reproduced 1 1", "Broke in P 7.");
    expect_of_driver("P 3 reproduced 1 1, P 5 passed 0 1, Q 1 passed 0 1, Q 2 reproduced 1 1",
                     "Fixed in P 5. Broke in Q 2.");
}

static void only_a_pass_of_the_same_driver_is_evidence(void **state G_GNUC_UNUSED)
{
    expect_of_driver("P 3 reproduced 1 1, Q 5 passed 0 1", "");
    expect_of_driver("P 1 unsupported 0 0, P 3 reproduced 1 1, P 5 inconclusive 0 1", "");
    expect_of_driver("P 3 reproduced 1 1, P 4 different 0 1, P 5 error 0 1, P 6 rejected 0 1", "");
    expect_of_driver("P 3 reproduced 1 1, P 5 inconclusive 0 1, P 7 passed 0 1", "Fixed in P 7.");
    expect_of_driver("P 3 reproduced 1 1, P 5 passed 0 1, P 5 reproduced 1 1", "");
    expect_of_driver("P 3 different 0 1, P 5 passed 0 1", "");
}

static void a_flaky_fault_needs_enough_passes(void **state G_GNUC_UNUSED)
{
    expect_of_driver("P 3 reproduced 1 3, P 5 passed 0 5", "");
    expect_of_driver("P 3 reproduced 1 3, P 5 passed 0 10", "Fixed in P 5.");
}

static void a_programs_own_mistake_is_never_fixed_by_a_driver(void **state G_GNUC_UNUSED)
{
    const char *rows = "P 3 reproduced 1 1, P 5 passed 0 1";
    expect(rows, BLAME_APPLICATION, PLACE_KERNEL,
           "A version that passes only forgives the application's mistake.");
    expect(rows, BLAME_UNKNOWN, PLACE_KERNEL, "");
    expect(rows, BLAME_UNKNOWN, PLACE_HEAP, "");
    expect(rows, BLAME_UNKNOWN, PLACE_COMPILER, "Fixed in P 5.");
    expect("P 3 reproduced 1 1, P 5 passed 0 1, O 21 flagged 0 1", BLAME_UNKNOWN, PLACE_COMPILER,
           "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(versions_are_read_in_their_order),
        cmocka_unit_test(only_a_pass_of_the_same_driver_is_evidence),
        cmocka_unit_test(a_flaky_fault_needs_enough_passes),
        cmocka_unit_test(a_programs_own_mistake_is_never_fixed_by_a_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
