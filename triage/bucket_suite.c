#include "triage/bucket_suite.h"

#include "db/findings.h"
#include "db/reports.h"
#include "triage/export_check/check.h"

static struct error *add_bucket_named(struct db *db, const char *name, struct string_list *ids)
{
    /* A bucket that has only counts leads to no report. */
    SCOPED(bucket_summary) bucket = {0};
    AUTO(error) is_no_bucket = db_bucket_summary(db, name, &bucket);
    if (!is_no_bucket) {
        string_list_add(ids, "%s", name);
        return NULL;
    }

    g_autofree char *report = NULL;
    SCOPED(report_row) row = {0};
    TRY(db_resolve_report(db, name, &report));
    TRY(db_report_row(db, report, &row));
    string_list_add(ids, "%s", row.bucket);
    return NULL;
}

struct error *bucket_suite_choose(struct db *db, const struct bucket_query *query,
                                  char *const *names, struct bucket_summaries *buckets)
{
    SCOPED(string_list) ids = {0};
    for (; *names; names++)
        TRY(add_bucket_named(db, *names, &ids));

    /* The limit is on those that are named. */
    struct bucket_query unlimited = *query;
    unlimited.limit = 0;
    SCOPED(bucket_summaries) matching = {0};
    TRY(db_search_buckets(db, &unlimited, &matching));
    FOR_EACH (bucket, matching.rows) {
        bool is_full = query->limit && (int64_t)buckets->rows.count == query->limit;
        if (!is_full && (ids.count == 0 || string_list_has(&ids, bucket->id)))
            *list_add(&buckets->rows) = TAKE(*bucket);
    }

    if (buckets->rows.count == 0)
        return error_new(ERROR_NOT_FOUND, "no bucket matches, so there is no suite to write");
    return NULL;
}

static struct error *add_best_report(struct db *db, const struct bucket_summary *bucket,
                                     struct suite_options options, struct suite *suite)
{
    AUTO(report) report = NULL;
    SCOPED(findings) findings = {0};
    TRY(db_load_report(db, bucket->report, &report));
    TRY(db_load_known_findings(db, report, &findings));

    const struct report *source = findings.twin ?: report;
    if (options.is_whole)
        g_clear_pointer(&findings.reproducer, trace_free);
    if (options.checks)
        TRY(triage_check_export(db, source, &findings, "c"));
    suite_add(suite, bucket->id, source, &findings);
    return NULL;
}

struct error *bucket_suite_add(struct db *db, const struct bucket_summary *bucket,
                               struct suite_options options, struct suite *suite)
{
    if (!bucket->report) {
        suite_add_skipped(suite, bucket->id, "no reproducer: its crashes were only counted");
        return NULL;
    }

    AUTO(error) error = add_best_report(db, bucket, options, suite);
    if (!error || error->kind == ERROR_FAILED)
        return g_steal_pointer(&error);

    suite_add_skipped(suite, bucket->id, "no reproducer: its report is damaged or has gone");
    return NULL;
}
