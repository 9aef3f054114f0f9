#include "db/counts.h"

#include <time.h>

#include "db/bucket_state.h"
#include "db/shared_sql.h"
#include "db/statement.h"

#define CRASH_COLUMNS "time, application, application_version, driver, driver_version, device"

enum {
    /* A user may quote an id months later. */
    COUNTED_SECONDS = 365 * SECONDS_IN_A_DAY,
    /* Longer than a client keeps trying, so that a repeated upload is still known for one. */
    LEAST_COUNTED_SECONDS = 60 * SECONDS_IN_A_DAY,
    IDS_AT_ONCE = 1000,
};

static struct error *read_day(sqlite3_stmt *row, void *counts)
{
    ((int64_t *)counts)[sqlite3_column_int64(row, 0)] += sqlite3_column_int64(row, 1);
    return NULL;
}

struct error *db_daily_counts(struct db *db, const char *bucket, int days, int64_t *counts)
{
    int64_t today = time(NULL) / SECONDS_IN_A_DAY;
    memset(counts, 0, days * sizeof *counts);
    return sql_query(db,
                     "SELECT day - ?2, count FROM bucket_days WHERE day BETWEEN ?2 AND ?3"
                     " AND bucket IN " WITH_DUPLICATES("?1"),
                     VALUES(TEXT(bucket), INTEGER(today - days + 1), INTEGER(today)), read_day,
                     counts);
}

static struct error *add_to_version(struct db *db, const char *bucket, const char *subject,
                                    const char *name, const char *version, int change)
{
    if (!name)
        return NULL;

    return sql_run(db,
                   "INSERT INTO bucket_versions VALUES (?1, ?2, " CUT("?3") ", " //
                   CUT("ifnull(?4, '')") ", ?5) ON CONFLICT DO UPDATE SET count = count + ?5",
                   VALUES(TEXT(bucket), TEXT(subject), TEXT(name), TEXT(version), INTEGER(change)));
}

static struct error *add_to_device(struct db *db, const char *bucket,
                                   const struct crash_summary *summary, int change)
{
    if (!summary->device && !summary->driver)
        return NULL;

    return sql_run(db,
                   "INSERT INTO bucket_devices VALUES (?1, " CUT("?2") ", " CUT("?3") ", " //
                   CUT("?4") ", max(?5, 0)) ON CONFLICT DO UPDATE SET count = max(count + ?5, 0)",
                   VALUES(TEXT(bucket), TEXT(summary->device ?: ""), TEXT(summary->driver ?: ""),
                          TEXT(summary->driver_version ?: ""), INTEGER(change)));
}

/* A client's clock may be ahead, which would keep its crash at the top of every list. */
static int64_t believable_time(const struct crash_summary *summary)
{
    return MIN(summary->time, time(NULL));
}

static struct error *add_to_counts(struct db *db, const char *bucket,
                                   const struct crash_summary *summary, int change)
{
    TRY(sql_run(db,
                "INSERT INTO bucket_days VALUES (?1, ?2, max(?3, 0))"
                " ON CONFLICT DO UPDATE SET count = max(count + ?3, 0)",
                VALUES(TEXT(bucket), INTEGER(believable_time(summary) / SECONDS_IN_A_DAY),
                       INTEGER(change))));
    TRY(add_to_version(db, bucket, SUBJECT_APPLICATION, summary->application,
                       summary->application_version, change));
    TRY(add_to_device(db, bucket, summary, change));
    return add_to_version(db, bucket, SUBJECT_DRIVER, summary->driver, summary->driver_version,
                          change);
}

struct error *db_count_summary(struct db *db, const char *bucket,
                               const struct crash_summary *summary)
{
    TRY(db_reopen_if_unfixed(db, bucket, summary));

    /* Times seldom change within a burst, and an index is rewritten whenever its column is set. */
    const struct sql_value *values = VALUES(TEXT(bucket), INTEGER(believable_time(summary)));
    TRY(sql_run(db, "UPDATE buckets SET count = count + 1 WHERE id = ?1", VALUES(TEXT(bucket))));
    TRY(sql_run(
        db,
        "UPDATE buckets SET first_seen = min(first_seen, ?2), last_seen = max(last_seen, ?2)"
        " WHERE id = ?1 AND ?2 NOT BETWEEN first_seen AND last_seen",
        values));
    return add_to_counts(db, bucket, summary, 1);
}

/* Borrows the strings of a row that starts with CRASH_COLUMNS. */
static struct crash_summary summary_of_row(sqlite3_stmt *row)
{
    return (struct crash_summary){
        .time = sqlite3_column_int64(row, 0),
        .application = (char *)sqlite3_column_text(row, 1),
        .application_version = (char *)sqlite3_column_text(row, 2),
        .driver = (char *)sqlite3_column_text(row, 3),
        .driver_version = (char *)sqlite3_column_text(row, 4),
        .device = (char *)sqlite3_column_text(row, 5),
    };
}

/* Of a row that ends with it. */
static const char *bucket_of_row(sqlite3_stmt *row)
{
    return (const char *)sqlite3_column_text(row, sqlite3_column_count(row) - 1);
}

static struct error *uncount_row(sqlite3_stmt *row, void *db)
{
    struct crash_summary summary = summary_of_row(row);
    const char *bucket = bucket_of_row(row);
    TRY(sql_run(db, "UPDATE buckets SET count = count - 1 WHERE id = ?1", VALUES(TEXT(bucket))));
    return add_to_counts(db, bucket, &summary, -1);
}

struct error *db_uncount_report(struct db *db, const char *id)
{
    return sql_query(db, "SELECT " CRASH_COLUMNS ", bucket FROM reports WHERE id = ?1",
                     VALUES(TEXT(id)), uncount_row, db);
}

struct recounting {
    struct db *db;
    const char *bucket;
};

static struct error *recount_row(sqlite3_stmt *row, void *context)
{
    const struct recounting *recounting = context;
    struct crash_summary summary = summary_of_row(row);
    TRY(uncount_row(row, recounting->db));
    return db_count_summary(recounting->db, recounting->bucket, &summary);
}

struct error *db_move_counts(struct db *db, const struct crash_choice *crashes, const char *to)
{
    return sql_query(
        db,
        "SELECT " CRASH_COLUMNS ", bucket FROM reports"
        " WHERE bucket = ?1 AND (id = ?2 OR instruction = ?3) UNION ALL"
        " SELECT " CRASH_COLUMNS ", bucket FROM counted"
        " WHERE bucket = ?1 AND instruction = ?3 ORDER BY time",
        VALUES(TEXT(crashes->bucket), TEXT(crashes->report), TEXT(crashes->instruction)),
        recount_row, &(struct recounting){db, to});
}

struct error *db_add_counts(struct db *db, const char *from, const char *to)
{
    const struct sql_value *values = VALUES(TEXT(from), TEXT(to));
    TRY(sql_run(db,
                "INSERT INTO bucket_days SELECT ?2, day, count FROM bucket_days WHERE bucket = ?1"
                " ON CONFLICT DO UPDATE SET count = count + excluded.count",
                values));
    TRY(sql_run(db,
                "INSERT INTO bucket_versions SELECT ?2, subject, name, version, count"
                " FROM bucket_versions WHERE bucket = ?1"
                " ON CONFLICT DO UPDATE SET count = count + excluded.count",
                values));
    TRY(sql_run(db,
                "INSERT INTO bucket_devices SELECT ?2, device, driver, driver_version, count"
                " FROM bucket_devices WHERE bucket = ?1"
                " ON CONFLICT DO UPDATE SET count = count + excluded.count",
                values));
    return sql_run(db,
                   "UPDATE buckets SET (count, first_seen, last_seen) ="
                   " (SELECT sum(count), min(first_seen), max(last_seen) FROM buckets"
                   "  WHERE id IN (?1, ?2)) WHERE id = ?2",
                   values);
}

struct error *db_count_without_report(struct db *db, const char *bucket, const char *instruction,
                                      const struct crash_summary *summary)
{
    TRY(sql_run(db,
                "INSERT OR IGNORE INTO counted (report, bucket, instruction, " CRASH_COLUMNS ")"
                " VALUES (?1, ?2, ?3, ?4, " CUT("?5") ", " CUT("?6") ", " CUT("?7") ", " //
                CUT("?8") ", " CUT("?9") ")",
                VALUES(TEXT(summary->report), TEXT(bucket), TEXT(instruction),
                       INTEGER(summary->time), TEXT(summary->application),
                       TEXT(summary->application_version), TEXT(summary->driver),
                       TEXT(summary->driver_version), TEXT(summary->device))));
    return sql_changes(db) ? db_count_summary(db, bucket, summary) : NULL;
}

struct error *db_keep_only_count(struct db *db, const char *id)
{
    TRY(sql_run(db,
                "INSERT OR IGNORE INTO counted (report, bucket, instruction, " CRASH_COLUMNS ")"
                " SELECT id, bucket, instruction, " CRASH_COLUMNS " FROM reports WHERE id = ?1",
                VALUES(TEXT(id))));
    return sql_run(db, "DELETE FROM reports WHERE id = ?1", VALUES(TEXT(id)));
}

struct error *db_forget_counted_ids(struct db *db)
{
    return sql_run(db, "DELETE FROM counted WHERE time < unixepoch() - ?1",
                   VALUES(INTEGER(COUNTED_SECONDS)));
}

struct error *db_forget_spare_ids(struct db *db, bool *had_any)
{
    TRY(sql_run(db,
                "DELETE FROM counted WHERE (time, report) IN (SELECT time, report FROM counted"
                " WHERE time < unixepoch() - ?1 ORDER BY time LIMIT ?2)",
                VALUES(INTEGER(LEAST_COUNTED_SECONDS), INTEGER(IDS_AT_ONCE))));
    *had_any = sql_changes(db) > 0;
    return NULL;
}

struct claim {
    struct db *db;
    const struct crash_summary *summary;
    bool was_counted;
};

/* A crash may have been counted without its device, which its report then tells. */
static struct error *claim_row(sqlite3_stmt *row, void *context)
{
    struct claim *claim = context;
    struct crash_summary counted = summary_of_row(row);
    const char *bucket = bucket_of_row(row);
    claim->was_counted = true;
    if (!bucket)
        return NULL;

    TRY(add_to_device(claim->db, bucket, &counted, -1));
    return add_to_device(claim->db, bucket, claim->summary, 1);
}

struct error *db_claim_count(struct db *db, const struct crash_summary *summary, bool *was_counted)
{
    const struct sql_value *values = VALUES(INTEGER(summary->time), TEXT(summary->report));
    struct claim claim = {db, summary, false};
    TRY(sql_query(db,
                  "SELECT " CRASH_COLUMNS ", bucket FROM counted WHERE time = ?1 AND report = ?2",
                  values, claim_row, &claim));
    if (claim.was_counted)
        TRY(sql_run(db, "DELETE FROM counted WHERE time = ?1 AND report = ?2", values));

    *was_counted = claim.was_counted;
    return NULL;
}
