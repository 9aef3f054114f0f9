#include "db/retention.h"

#include <time.h>

#include "core/report/strip.h"
#include "db/buckets.h"
#include "db/counts.h"
#include "db/reports.h"
#include "db/statement.h"

#define MOST_MICROSECONDS (G_USEC_PER_SEC / 4)
#define ALL_RECEIVED INT64_MAX /* the cutoff of a database that is too large */

enum {
    MOST_AT_ONCE = 1000
};

struct round {
    const struct retention *retention;
    int64_t cutoff;
    int pruned;
    bool has_forgotten_ids;
};

/* Reports that were received up to this time are to go. */
static struct error *find_cutoff(struct db *db, struct round *round)
{
    const struct retention *retention = round->retention;
    uint64_t size = 0;
    TRY(db_size(db, &size));

    if (retention->size && size > retention->size)
        round->cutoff = ALL_RECEIVED;
    else if (retention->days > 0)
        round->cutoff = time(NULL) - (int64_t)MIN(retention->days * SECONDS_IN_A_DAY, INT32_MAX);
    else
        round->cutoff = 0;
    return NULL;
}

static struct error *remove_if_due(struct db *db, struct round *round, const char *id)
{
    TRY(find_cutoff(db, round));
    bool is_due = false;
    TRY(sql_bool(db, "SELECT received <= ?2 FROM reports WHERE id = ?1",
                 VALUES(TEXT(id), INTEGER(round->cutoff)), &is_due));
    if (!is_due)
        return NULL;

    round->pruned++;
    return db_keep_only_count(db, id);
}

static struct error *remove_spare_reports(struct db *db, void *context)
{
    struct round *round = context;
    gint64 deadline = g_get_monotonic_time() + MOST_MICROSECONDS;

    SCOPED(string_list) ids = {0};
    TRY(sql_texts(db,
                  "SELECT id FROM reports WHERE received <= ?1 AND NOT worth & ?2"
                  " AND NOT EXISTS (SELECT 1 FROM buckets WHERE id = bucket"
                  "                 AND reports.id IN (report, founder))"
                  " AND NOT EXISTS (SELECT 1 FROM jobs WHERE report = reports.id"
                  "                 AND +state IN ('queued', 'running'))"
                  " ORDER BY received LIMIT ?3",
                  VALUES(INTEGER(round->cutoff), INTEGER(WORTH_MINIMIZED), INTEGER(MOST_AT_ONCE)),
                  &ids));

    FOR_EACH (id, ids) {
        TRY(remove_if_due(db, round, *id));
        if (g_get_monotonic_time() > deadline)
            break;
    }
    return db_forget_counted_ids(db);
}

/* A year's ids of a frequent crash may outgrow any limit. */
static struct error *forget_spare_ids(struct db *db, void *context)
{
    struct round *round = context;
    gint64 deadline = g_get_monotonic_time() + MOST_MICROSECONDS;
    for (bool had_any = true; had_any && g_get_monotonic_time() < deadline;) {
        TRY(find_cutoff(db, round));
        if (round->cutoff != ALL_RECEIVED)
            break;

        TRY(db_forget_spare_ids(db, &had_any));
        round->has_forgotten_ids |= had_any;
    }
    return NULL;
}

static struct error *strip_oldest_minimized(struct db *db, struct round *round)
{
    g_autofree char *id = NULL;
    TRY(sql_text(db,
                 "SELECT id FROM reproducers CROSS JOIN reports ON id = report"
                 " WHERE received <= ?1 AND worth & ?2 ORDER BY received LIMIT 1",
                 VALUES(INTEGER(round->cutoff), INTEGER(WORTH_DATA)), &id));
    if (!id)
        return NULL;

    AUTO(report) report = NULL;
    TRY(db_load_report(db, id, &report));
    report_strip(report, CONTENT_SOURCE);
    round->pruned++;
    return db_rewrite_report(db, report);
}

struct error *db_apply_retention(struct db *db, const struct retention *retention, int *pruned)
{
    struct round round = {.retention = retention};
    TRY(find_cutoff(db, &round));
    TRY(db_transact(db, remove_spare_reports, &round));
    if (round.pruned == 0)
        TRY(db_transact(db, forget_spare_ids, &round));
    if (round.pruned == 0 && !round.has_forgotten_ids)
        TRY(strip_oldest_minimized(db, &round));

    if (round.pruned || round.has_forgotten_ids)
        TRY(db_shrink(db));
    *pruned = round.pruned;
    return NULL;
}
