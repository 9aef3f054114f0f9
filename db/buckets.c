#include "db/buckets.h"

#include "db/counts.h"
#include "db/crashes.h"
#include "db/shared_sql.h"
#include "db/statement.h"

/* The buckets of one hint that show more than a key, and those that show only a part of it. */
struct relatives {
    const char *key;
    struct string_list fuller;
    struct string_list poorer;
};

static void relatives_clear(struct relatives *relatives)
{
    string_list_clear(&relatives->fuller);
    string_list_clear(&relatives->poorer);
}

static struct error *read_relative(sqlite3_stmt *row, void *context)
{
    struct relatives *relatives = context;
    const char *id = (const char *)sqlite3_column_text(row, 0);
    const char *key = (const char *)sqlite3_column_text(row, 1);

    if (signature_key_fits(relatives->key, key))
        string_list_add(&relatives->fuller, "%s", id);
    else if (signature_key_fits(key, relatives->key))
        string_list_add(&relatives->poorer, "%s", id);
    return NULL;
}

struct error *db_find_by_hint(struct db *db, const struct signature *signature, char **bucket)
{
    SCOPED(relatives) relatives = {.key = signature->key};
    TRY(sql_query(db, "SELECT id, key FROM buckets WHERE hint = ?1 ORDER BY rowid",
                  VALUES(TEXT(signature->hint)), read_relative, &relatives));

    if (relatives.fuller.count == 1)
        *bucket = g_strdup(relatives.fuller.items[0]);
    if (relatives.fuller.count > 0 || relatives.poorer.count == 0)
        return NULL;

    return sql_text(
        db,
        "UPDATE buckets SET key = ?2, key_digest = key_digest(?2), title = ?3 WHERE id = ?1"
        " RETURNING id",
        VALUES(TEXT(relatives.poorer.items[0]), TEXT(signature->key), TEXT(signature->title)),
        bucket);
}

struct error *db_make_bucket(struct db *db, const struct report *report,
                             const struct signature *signature, char **bucket)
{
    /* The id is taken where this key's bucket was taken over; that one is then the best guess. */
    *bucket = signature_key_digest(signature->key);
    TRY(sql_run(db, "DELETE FROM merged_buckets WHERE id = ?1", VALUES(TEXT(*bucket))));
    return sql_run(db,
                   "INSERT OR IGNORE INTO buckets"
                   " (id, key, hint, signature_version, title, kind, first_seen, last_seen,"
                   " key_digest, is_inherited)"
                   " VALUES (?1, ?2, ?3, ?4, ?5, ?6, min(?7, unixepoch()), 0, ?1, 0)",
                   VALUES(TEXT(*bucket), TEXT(signature->key), TEXT(signature->hint),
                          INTEGER(SIGNATURE_VERSION), TEXT(signature->title),
                          TEXT(fault_kind_name(&report->fault)), INTEGER(report->time)));
}

struct error *db_find_bucket(struct db *db, const char *key, const char *instruction, char **bucket)
{
    return sql_text(
        db,
        "SELECT coalesce((SELECT bucket FROM instructions WHERE id = ?2),"
        "                (SELECT id FROM buckets WHERE key_digest = key_digest(?1)),"
        "                (SELECT bucket FROM merged_buckets WHERE key_digest = key_digest(?1)))",
        VALUES(TEXT(key), TEXT(instruction)), bucket);
}

struct error *db_resolve_bucket(struct db *db, const char *name, char **bucket)
{
    SCOPED(string_list) found = {0};
    SCOPED(crash_rows) crashes = {0};
    if (*name)
        TRY(sql_texts(db, BUCKETS_STARTING " LIMIT 2", VALUES(TEXT(name)), &found));
    if (found.count == 0)
        TRY(db_find_crashes(db, name, &crashes));
    FOR_EACH (crash, crashes.rows)
        string_list_add(&found, "%s", crash->bucket);

    if (found.count == 0)
        return error_new(ERROR_NOT_FOUND, "there is no bucket '%s'", name);
    if (found.count > 1)
        return ambiguous_id(name);
    *bucket = g_steal_pointer(&found.items[0]);
    return NULL;
}

struct error *db_count_crash(struct db *db, const struct report *report,
                             const struct signature *signature, const char *instruction,
                             char **bucket)
{
    g_autofree char *id = NULL;
    TRY(db_find_bucket(db, signature->key, instruction, &id));
    if (!id)
        TRY(db_find_by_hint(db, signature, &id));
    if (!id)
        TRY(db_make_bucket(db, report, signature, &id));

    SCOPED(crash_summary) summary = report_summary(report, signature->key);
    bool was_counted = false;
    TRY(db_claim_count(db, &summary, &was_counted));
    if (!was_counted)
        TRY(db_count_summary(db, id, &summary));

    *bucket = g_steal_pointer(&id);
    return NULL;
}

int worth_of(enum report_origin origin, enum report_content content)
{
    return (origin == ORIGIN_CAPTURED ? WORTH_CAPTURED : 0) |
           (content >= CONTENT_SOURCE ? WORTH_SOURCE : 0) |
           (content >= CONTENT_DATA ? WORTH_DATA : 0);
}

struct error *db_raise_worth(struct db *db, const char *id, int worth)
{
    TRY(sql_run(db, "UPDATE reports SET worth = worth | ?2 WHERE id = ?1",
                VALUES(TEXT(id), INTEGER(worth))));
    return sql_run(db,
                   "UPDATE buckets SET report = ?1 FROM reports AS raised"
                   " WHERE raised.id = ?1 AND buckets.id = raised.bucket AND raised.worth >"
                   " coalesce((SELECT worth FROM reports WHERE id = buckets.report), -1)",
                   VALUES(TEXT(id)));
}

struct error *db_choose_reports(struct db *db, const char *bucket)
{
    TRY(sql_run(db,
                "UPDATE buckets SET report = (SELECT id FROM reports WHERE bucket = ?1"
                " ORDER BY worth DESC, number LIMIT 1) WHERE id = ?1",
                VALUES(TEXT(bucket))));
    return sql_run(db,
                   "UPDATE buckets SET founder = (SELECT id FROM reports WHERE bucket = ?1"
                   " AND worth & ?2 ORDER BY site IS NULL, number LIMIT 1)"
                   " WHERE id = ?1 AND NOT EXISTS"
                   " (SELECT 1 FROM reports WHERE id = founder AND bucket = ?1)",
                   VALUES(TEXT(bucket), INTEGER(WORTH_CAPTURED)));
}
