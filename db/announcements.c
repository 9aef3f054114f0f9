#include "db/announcements.h"

#include "db/shared_sql.h"
#include "db/statement.h"
#include "db/symbol_sources.h"

/* A duplicate's crash may be the one that has reopened its original. */
#define MEMBERS WITH_DUPLICATES("announcements.bucket")

#define AWAITS_TRIAGE                                                                              \
    "EXISTS (SELECT 1 FROM buckets"                                                                \
    " WHERE id IN " MEMBERS " AND (report IS NOT queued_report"                                    \
    "  OR id IN (SELECT bucket FROM reports WHERE wants_triage)"                                   \
    "  OR EXISTS (SELECT 1 FROM jobs WHERE bucket = buckets.id AND kind = 'triage'"                \
    "             AND +state IN ('queued', 'running'))))"

/*
 * Each build of a stripped program makes a bucket, which its names then join to the known one. And
 * names may show that the crash which has reopened a bucket is another bug. Later reports do not
 * count, or a crash that keeps coming would hold its announcement back.
 */
#define AWAITS_NAMES                                                                               \
    "EXISTS (SELECT 1 FROM symbol_sources, reports"                                                \
    " WHERE reports.bucket IN " MEMBERS " AND (received <= announcements.time"                     \
    "  OR reports.id = (SELECT report FROM buckets WHERE id = announcements.bucket))"              \
    " AND (reports.number > (SELECT ifnull(max(report), 0) FROM examined_reports)"                 \
    "  OR EXISTS (SELECT 1 FROM unnamed_builds AS unnamed WHERE report = reports.number AND"       \
    "   ifnull((SELECT max(tried < " FILE_WORTH ") FROM debug_files"                               \
    "           WHERE build_id = unnamed.build_id),"                                               \
    "          source NOT LIKE '/%' AND build_id NOT IN"                                           \
    "          (SELECT build_id FROM missed_builds)))))"

/* clang-format off */
SHAPE(announcement,
      FIELD(announcement, id),
      FIELD(announcement, bucket),
      FIELD(announcement, reopened_by),
      FIELD(announcement, time));
/* clang-format on */

static struct error *set_receivers(struct db *db, void *context)
{
    const struct string_list *names = context;
    TRY(sql_run(db, "DELETE FROM receivers", NULL));
    FOR_EACH (name, *names)
        TRY(sql_run(db, "INSERT INTO receivers VALUES (?1)", VALUES(TEXT(*name))));
    return sql_run(db, "UPDATE announcements SET not_before = 0 WHERE not_before", NULL);
}

/* It looks first, so that a server whose disk is full still starts. */
struct error *db_set_receivers(struct db *db, const struct string_list *names)
{
    SCOPED(string_list) stored = {0};
    bool has_changes = false;
    TRY(sql_texts(db, "SELECT name FROM receivers", NULL, &stored));
    TRY(sql_bool(db, "SELECT 1 FROM announcements WHERE not_before LIMIT 1", NULL, &has_changes));

    has_changes |= stored.count != names->count;
    FOR_EACH (name, *names)
        has_changes |= !string_list_has(&stored, *name);
    return has_changes ? db_transact(db, set_receivers, (void *)names) : NULL;
}

struct error *db_next_announcement(struct db *db, const char *receiver, int64_t overdue,
                                   bool jobs_run, struct announcement *announcement)
{
    LIST_OF(struct announcement) found = {0};
    TRY(sql_list(db,
                 "SELECT * FROM announcements WHERE receiver = ?1 AND not_before <= unixepoch()"
                 " AND (time <= ?2 OR NOT (?3 AND " AWAITS_TRIAGE " OR " AWAITS_NAMES "))"
                 " ORDER BY number LIMIT 1",
                 VALUES(TEXT(receiver), INTEGER(overdue), INTEGER(jobs_run)), &announcement_shape,
                 &found));
    if (found.count > 0)
        *announcement = found.items[0];
    g_free(found.items);
    return NULL;
}

struct error *db_remove_announcement(struct db *db, const char *id)
{
    return sql_run(db, "DELETE FROM announcements WHERE id = ?1", VALUES(TEXT(id)));
}

struct error *db_put_off_announcement(struct db *db, const char *id, int seconds)
{
    return sql_run(db, "UPDATE announcements SET not_before = unixepoch() + ?2 WHERE id = ?1",
                   VALUES(TEXT(id), INTEGER(seconds)));
}

struct error *db_merge_announcements(struct db *db, const char *from, const char *to)
{
    return sql_run(db,
                   "DELETE FROM announcements WHERE bucket = ?2 AND reopened_by IS NULL"
                   " AND receiver NOT IN (SELECT receiver FROM announcements"
                   "                      WHERE bucket = ?1 AND reopened_by IS NULL)",
                   VALUES(TEXT(from), TEXT(to)));
}

struct error *db_withdraw_new_bucket(struct db *db, const char *bucket)
{
    return sql_run(db, "DELETE FROM announcements WHERE bucket = ?1 AND reopened_by IS NULL",
                   VALUES(TEXT(bucket)));
}

struct error *db_withdraw_reopening(struct db *db, const char *bucket)
{
    return sql_run(db,
                   "DELETE FROM announcements WHERE (bucket, reopened_by) ="
                   " (SELECT id, reopened_by FROM buckets"
                   "  WHERE id = (SELECT ifnull(duplicate_of, id) FROM buckets WHERE id = ?1))",
                   VALUES(TEXT(bucket)));
}
