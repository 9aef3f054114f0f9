#include "tests/unit/unit.h"

#include "core/base/digest.h"
#include "core/base/files.h"
#include "core/base/scratch.h"
#include "core/report/signature.h"
#include "db/bucket_search.h"
#include "db/findings.h"
#include "db/jobs.h"
#include "db/reports.h"
#include "db/statement.h"
#include "db/submissions.h"

struct home {
    struct scratch *scratch;
    struct db *db;
};

static struct home home_new(void)
{
    struct home home = {0};
    assert_ok(scratch_new(&home.scratch));
    g_autofree char *path = g_build_filename(home.scratch->path, "crashtool.db", NULL);
    assert_ok(db_open(path, &home.db));
    return home;
}

static void home_clear(struct home *home)
{
    db_free(home->db);
    scratch_free(home->scratch);
}

/* In kernel blend. Its report's id is made from `name`. */
struct crash {
    const char *name;
    const char *instruction;
    const char *version;
    enum fault_access access;
    enum fault_kind kind;
};

static struct report *report_of(struct crash crash)
{
    struct report *report = report_new();
    g_free(report->id);
    report->id = id_from_text(crash.name);
    report->content = CONTENT_DATA;
    report->application.name = g_strdup("viewer");
    report->application.version = g_strdup(crash.version ?: "1.0");
    report->fault = (struct fault){.kind = crash.kind,
                                   .access = crash.access,
                                   .place = PLACE_KERNEL,
                                   .kernel = g_strdup("blend"),
                                   .instruction = g_strdup(crash.instruction)};
    return report;
}

#define CRASH(...) ((struct crash){.name = __VA_ARGS__})

static void store(struct home *home, struct crash crash)
{
    AUTO(report) report = report_of(crash);
    assert_ok(db_add_report(home->db, report, NULL));
}

/* What a server that wants one sample answers: "wanted", "counted", or what it knows. */
static void assert_answer(struct home *home, struct crash crash, const char *expected)
{
    AUTO(report) report = report_of(crash);
    SCOPED(signature) signature = report_signature(report);
    SCOPED(crash_summary) summary = report_summary(report, signature.key);
    SCOPED(receipt) receipt = {0};
    assert_ok(db_submit_summary(home->db, &summary, 1, &receipt));
    assert_string_equal(receipt.known ?: receipt.wants_report ? "wanted" : "counted", expected);
}

static void diagnose(struct home *home, const char *name, char *site)
{
    g_autofree char *id = id_from_text(name);
    assert_ok(db_save_diagnosis(home->db, id, &(struct diagnosis){.cause = "?", .site = site}));
}

static struct bucket_summary bucket_of(struct home *home, const char *name)
{
    g_autofree char *id = id_from_text(name);
    SCOPED(report_row) row = {0};
    struct bucket_summary bucket = {0};
    assert_ok(db_report_row(home->db, id, &row));
    assert_ok(db_bucket_summary(home->db, row.bucket, &bucket));
    return bucket;
}

static void assert_bucket(struct home *home, const char *name, const char *state, int count)
{
    SCOPED(bucket_summary) bucket = bucket_of(home, name);
    int64_t by_day = 0;
    int64_t by_version = 0;
    assert_ok(sql_integer(home->db, "SELECT sum(count) FROM bucket_days WHERE bucket = ?1",
                          VALUES(TEXT(bucket.id)), &by_day));
    assert_ok(sql_integer(home->db, "SELECT sum(count) FROM bucket_versions WHERE bucket = ?1",
                          VALUES(TEXT(bucket.id)), &by_version));

    assert_string_equal(bucket.state, state);
    assert_int_equal(bucket.count, count);
    assert_int_equal(by_day, count);
    assert_int_equal(by_version, count);
}

static void mark_fixed(struct home *home, const char *name)
{
    SCOPED(bucket_summary) bucket = bucket_of(home, name);
    struct bucket_verdict verdict = {.state = BUCKET_FIXED, .fixed_in = "2.0"};
    assert_ok(db_save_verdict(home->db, bucket.id, &verdict));
}

static int64_t triage_jobs(struct home *home)
{
    int64_t count = 0;
    assert_ok(db_queue_new_buckets(home->db));
    assert_ok(sql_integer(home->db, "SELECT count(*) FROM jobs", NULL, &count));
    return count;
}

TEST(a_second_bug_takes_its_counts_along_and_its_reopening_back)
{
    SCOPED(home) home = home_new();
    store(&home, CRASH("a", "1"));
    diagnose(&home, "a", "left");
    mark_fixed(&home, "a");

    assert_answer(&home, CRASH("b", "2"), "wanted");
    store(&home, CRASH("b", "2"));
    assert_answer(&home, CRASH("b counted", "2"), "counted");
    store(&home, CRASH("b later", "2", "2.0"));
    assert_bucket(&home, "a", "open", 4);
    assert_int_equal(triage_jobs(&home), 1);

    diagnose(&home, "b", "right");
    assert_bucket(&home, "a", "fixed", 1);
    assert_bucket(&home, "b later", "open", 3);
    assert_answer(&home, CRASH("b again", "2"), "counted");
    assert_answer(&home, CRASH("a again", "1"), "fixed in 2.0");
}

TEST(a_new_instruction_of_the_same_bug_is_told_of_the_fix_once_diagnosed)
{
    SCOPED(home) home = home_new();
    store(&home, CRASH("a", "1"));
    diagnose(&home, "a", "left");
    mark_fixed(&home, "a");

    store(&home, CRASH("other driver", "2"));
    diagnose(&home, "other driver", NULL);
    assert_answer(&home, CRASH("unsure", "2"), "counted");
    diagnose(&home, "other driver", "left");
    assert_answer(&home, CRASH("sure", "2"), "fixed in 2.0");
    assert_bucket(&home, "a", "fixed", 4);
}

TEST(the_verdict_stays_with_the_first_bug_in_any_order_of_diagnoses)
{
    static const char *const orders[] = {"abc", "acb", "bac", "bca", "cab", "cba"};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        SCOPED(home) home = home_new();
        store(&home, CRASH("a", "1"));
        store(&home, CRASH("b", "2"));
        store(&home, CRASH("c", "3"));
        mark_fixed(&home, "a");

        for (const char *name = orders[i]; *name; name++)
            diagnose(&home, (char[]){*name, '\0'}, *name == 'b' ? "right" : "left");
        assert_bucket(&home, "a", "fixed", 2);
        assert_bucket(&home, "c", "fixed", 2);
        assert_bucket(&home, "b", "open", 1);
    }
}

TEST(buckets_of_one_bug_merge_into_the_one_with_a_verdict)
{
    SCOPED(home) home = home_new();
    store(&home, CRASH("read", "1", "2.1", ACCESS_READ));
    store(&home, CRASH("device", .kind = FAULT_DEVICE));
    store(&home, CRASH("protection", "2", .access = ACCESS_PROTECTION));
    mark_fixed(&home, "device");
    mark_fixed(&home, "protection");

    diagnose(&home, "read", "left");
    diagnose(&home, "device", "left");
    diagnose(&home, "protection", "left");
    assert_answer(&home, CRASH("read again", "1", .access = ACCESS_READ), "counted");

    SCOPED(bucket_summary) merged = bucket_of(&home, "read");
    assert_string_equal(merged.reopened_by, "viewer 2.1");
    assert_bucket(&home, "device", "open", 3);
    assert_bucket(&home, "protection", "fixed", 1);
}

TEST(without_an_instruction_a_kernel_with_two_bugs_is_never_only_counted)
{
    SCOPED(home) home = home_new();
    store(&home, CRASH("a", .kind = FAULT_DEVICE));
    store(&home, CRASH("b", .kind = FAULT_DEVICE));
    assert_int_equal(triage_jobs(&home), 2);
    assert_answer(&home, CRASH("before", .kind = FAULT_DEVICE), "counted");

    diagnose(&home, "a", "left");
    diagnose(&home, "b", "right");
    mark_fixed(&home, "a");
    assert_bucket(&home, "b", "open", 1);
    assert_answer(&home, CRASH("after", .kind = FAULT_DEVICE), "wanted");
}

TEST(an_overrun_that_shows_on_the_heap_joins_its_kernel)
{
    SCOPED(home) home = home_new();
    store(&home, CRASH("in the kernel", "1"));
    diagnose(&home, "in the kernel", "left");

    AUTO(report) report = report_of(CRASH("on the heap"));
    report->fault.place = PLACE_HEAP;
    struct diagnosis diagnosis = {.cause = "?", .site = "left", .line = 4};
    assert_ok(db_add_report(home.db, report, NULL));
    assert_bucket(&home, "on the heap", "open", 1);
    assert_ok(db_save_diagnosis(home.db, report->id, &diagnosis));
    assert_bucket(&home, "on the heap", "open", 2);
}

TEST(an_unexplained_fault_joins_the_one_explained_bug_of_its_statement)
{
    char *sites[] = {"unexplained|blend|4||d", "bad-access|blend|4|`left`|d"};
    for (int first = 0; first < 2; first++) {
        SCOPED(home) home = home_new();
        store(&home, CRASH("a", "1"));
        store(&home, CRASH("b", "2"));
        store(&home, CRASH("c", "3"));
        diagnose(&home, "a", sites[first]);
        diagnose(&home, "b", sites[!first]);
        diagnose(&home, "c", "bad-access|blend|4|`right`|d");

        assert_bucket(&home, "a", "open", 2);
        assert_bucket(&home, "c", "open", 1);
    }
}

TEST(an_instruction_with_two_bugs_stays_with_the_first)
{
    SCOPED(home) home = home_new();
    store(&home, CRASH("a", "1"));
    store(&home, CRASH("b", "1"));
    diagnose(&home, "a", "left");
    diagnose(&home, "b", "right");
    store(&home, CRASH("later", "1"));

    assert_bucket(&home, "a", "open", 2);
    assert_bucket(&home, "b", "open", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_bug_takes_its_counts_along_and_its_reopening_back),
        cmocka_unit_test(a_new_instruction_of_the_same_bug_is_told_of_the_fix_once_diagnosed),
        cmocka_unit_test(the_verdict_stays_with_the_first_bug_in_any_order_of_diagnoses),
        cmocka_unit_test(buckets_of_one_bug_merge_into_the_one_with_a_verdict),
        cmocka_unit_test(without_an_instruction_a_kernel_with_two_bugs_is_never_only_counted),
        cmocka_unit_test(an_overrun_that_shows_on_the_heap_joins_its_kernel),
        cmocka_unit_test(an_unexplained_fault_joins_the_one_explained_bug_of_its_statement),
        cmocka_unit_test(an_instruction_with_two_bugs_stays_with_the_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
