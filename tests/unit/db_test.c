#include "tests/unit/unit.h"

#include "core/base/files.h"
#include "core/base/scratch.h"
#include "db/buckets.h"
#include "db/findings.h"
#include "db/reports.h"
#include "db/statement.h"
#include "tests/unit/random_trace.h"
#include "view/view.h"

enum {
    CALLS = 40,
    SEEDS = 100
};

struct home {
    struct scratch *scratch;
    char *path;
    struct db *db;
};

static struct home home_new(void)
{
    struct home home = {0};
    assert_ok(scratch_new(&home.scratch));
    home.path = g_build_filename(home.scratch->path, "crashtool.db", NULL);
    assert_ok(db_open(home.path, &home.db));
    return home;
}

static void home_clear(struct home *home)
{
    db_free(home->db);
    g_free(home->path);
    scratch_free(home->scratch);
}

static int64_t integer_of(struct home *home, const char *sql)
{
    int64_t integer = -1;
    assert_ok(sql_integer(home->db, sql, NULL, &integer));
    return integer;
}

static void add_kernel_crash(struct home *home, const char *id, enum report_origin origin,
                             const char *kernel_digest)
{
    AUTO(report) report = random_report(PLACE_KERNEL, CALLS);
    g_free(report->id);
    report->id = g_strdup(id);
    report->origin = origin;
    report->fault.kernel_digest = g_strdup(kernel_digest);
    assert_ok(db_add_report(home->db, report, NULL));
}

TEST(any_report_is_stored_and_shown)
{
    SCOPED(home) home = home_new();
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        AUTO(report) added = random_report(seed, CALLS);
        assert_ok(db_add_report(home.db, added, NULL));
        assert_ok(db_save_reproducer(home.db, added->id, added->trace, &(struct reduction){0}));

        AUTO(report) loaded = NULL;
        SCOPED(view) view = {0};
        assert_ok(db_load_report(home.db, added->id, &loaded));
        assert_ok(view_load(home.db, loaded, &view));

        AUTO_JSON json = view_to_json(&view);
        assert_string_equal(json_string_value(json_object_get(json, "call")), added->fault.call);
        assert_int_equal(view.reproducer.calls.count, CALLS);
    }
}

TEST(a_report_is_stored_once)
{
    SCOPED(home) home = home_new();
    add_kernel_crash(&home, "aaaaaaaaaaaa", ORIGIN_CAPTURED, "1");
    add_kernel_crash(&home, "aaaaaaaaaaaa", ORIGIN_CAPTURED, "1");
    assert_int_equal(integer_of(&home, "SELECT count FROM buckets"), 1);
}

TEST(names_resolve_to_one_report)
{
    SCOPED(home) home = home_new();
    g_autofree char *last = NULL;
    g_autofree char *by_prefix = NULL;
    assert_fails(db_resolve_report(home.db, "last", &last), "no report yet");

    add_kernel_crash(&home, "abb000000000", ORIGIN_CAPTURED, "1");
    add_kernel_crash(&home, "aba000000000", ORIGIN_CAPTURED, "1");
    assert_ok(db_resolve_report(home.db, "last", &last));
    assert_ok(db_resolve_report(home.db, "abb", &by_prefix));
    assert_string_equal(last, "aba000000000");
    assert_string_equal(by_prefix, "abb000000000");

    assert_fails(db_resolve_report(home.db, "ab", &last), "more than one");
    assert_fails(db_resolve_report(home.db, "%", &last), "no report '%'");
}

TEST(pasted_text_joins_a_bucket_only_where_one_fits)
{
    SCOPED(home) home = home_new();
    add_kernel_crash(&home, "000000000001", ORIGIN_PASTED, NULL);
    add_kernel_crash(&home, "000000000002", ORIGIN_CAPTURED, "1");
    add_kernel_crash(&home, "000000000003", ORIGIN_PASTED, NULL);
    assert_int_equal(integer_of(&home, "SELECT count(*) FROM buckets"), 1);
    assert_int_equal(integer_of(&home, "SELECT report FROM buckets"), 2);

    add_kernel_crash(&home, "000000000004", ORIGIN_CAPTURED, "another kernel of that name");
    assert_int_equal(integer_of(&home, "SELECT count(*) FROM buckets"), 2);
}

TEST(blobs_go_with_their_last_report)
{
    SCOPED(home) home = home_new();
    add_kernel_crash(&home, "000000000001", ORIGIN_CAPTURED, "1");
    add_kernel_crash(&home, "000000000002", ORIGIN_CAPTURED, "1");

    AUTO(report) left = NULL;
    assert_ok(db_remove_report(home.db, "000000000001"));
    assert_ok(db_load_report(home.db, "000000000002", &left));
    assert_ok(db_remove_report(home.db, "000000000002"));
    assert_int_equal(integer_of(&home, "SELECT count(*) FROM blobs"), 0);
    assert_int_equal(integer_of(&home, "SELECT count(*) FROM buckets"), 0);
}

TEST(a_damaged_blob_is_noticed)
{
    SCOPED(home) home = home_new();
    add_kernel_crash(&home, "000000000001", ORIGIN_CAPTURED, "1");
    assert_ok(sql_script(home.db, "UPDATE blobs SET data = substr(data, 1, 20)"));

    AUTO(report) report = NULL;
    assert_fails(db_load_report(home.db, "000000000001", &report), "damaged");
}

TEST(versions_that_differ_are_summed_up)
{
    SCOPED(home) home = home_new();
    add_kernel_crash(&home, "000000000001", ORIGIN_CAPTURED, "1");

    const struct replay rows[] = {
        {"c", "PoCL", "7.1", .outcome = OUTCOME_PASSED},
        {"a", "PoCL", "5.0", .outcome = OUTCOME_REPRODUCED},
        {"b", "PoCL", "3.1", .outcome = OUTCOME_REPRODUCED},
        {"d", "Intel", "2025", .outcome = OUTCOME_PASSED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_ok(db_save_replay(home.db, "000000000001", &rows[i]));

    SCOPED(findings) findings = {0};
    assert_ok(db_load_findings(home.db, "000000000001", &findings));
    g_autofree char *summary = replay_table_version_summary(&findings.replays);
    assert_string_equal(summary, "fails on PoCL 3.1 and 5.0, passes on 7.1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_report_is_stored_and_shown),
        cmocka_unit_test(a_report_is_stored_once),
        cmocka_unit_test(names_resolve_to_one_report),
        cmocka_unit_test(pasted_text_joins_a_bucket_only_where_one_fits),
        cmocka_unit_test(blobs_go_with_their_last_report),
        cmocka_unit_test(a_damaged_blob_is_noticed),
        cmocka_unit_test(versions_that_differ_are_summed_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
