#include "db/bucket_moves.h"

#include "db/announcements.h"
#include "db/bucket_state.h"
#include "db/buckets.h"
#include "db/statement.h"

/* Brings what a bucket says about its reports up to date. */
static struct error *review(struct db *db, const char *bucket)
{
    TRY(db_choose_reports(db, bucket));
    TRY(sql_run(db,
                "UPDATE jobs SET bucket = ?1 WHERE bucket != ?1"
                " AND report IN (SELECT id FROM reports WHERE bucket = ?1)",
                VALUES(TEXT(bucket))));
    return sql_run(db,
                   "UPDATE buckets SET blame = ifnull((SELECT json ->> 'blame' FROM diagnoses"
                   " WHERE report = buckets.report), 'unknown') WHERE id = ?1",
                   VALUES(TEXT(bucket)));
}

/* Of crashes whose ids are forgotten, only the day is known. */
static struct error *correct_last_seen(struct db *db, const char *bucket)
{
    return sql_run(db,
                   "UPDATE buckets SET last_seen = min(last_seen, (SELECT max(time) FROM"
                   " (SELECT time FROM reports WHERE bucket = ?1"
                   "  UNION ALL SELECT time FROM counted WHERE bucket = ?1"
                   "  UNION ALL SELECT day * ?2 FROM bucket_days WHERE bucket = ?1 AND count > 0"
                   "  UNION ALL SELECT first_seen))) WHERE id = ?1",
                   VALUES(TEXT(bucket), INTEGER(SECONDS_IN_A_DAY)));
}

struct error *db_move_crashes(struct db *db, const struct crash_choice *crashes, const char *to)
{
    const struct sql_value *values =
        VALUES(TEXT(crashes->bucket), TEXT(crashes->report), TEXT(crashes->instruction), TEXT(to));
    TRY(db_move_counts(db, crashes, to));
    TRY(sql_run(
        db, "UPDATE reports SET bucket = ?4 WHERE bucket = ?1 AND (id = ?2 OR instruction = ?3)",
        values));
    TRY(sql_run(db, "UPDATE counted SET bucket = ?4 WHERE bucket = ?1 AND instruction = ?3",
                values));

    TRY(correct_last_seen(db, crashes->bucket));
    TRY(db_take_back_reopening(db, crashes->bucket));
    TRY(review(db, crashes->bucket));
    return review(db, to);
}

struct error *db_merge_buckets(struct db *db, const char *from, const char *to)
{
    static const char *const moves[] = {
        "UPDATE reports SET bucket = ?2 WHERE bucket = ?1",
        "UPDATE counted SET bucket = ?2 WHERE bucket = ?1",
        "UPDATE instructions SET bucket = ?2 WHERE bucket = ?1",
        "UPDATE merged_buckets SET bucket = ?2 WHERE bucket = ?1",
        "REPLACE INTO merged_buckets SELECT id, key_digest, ?2 FROM buckets WHERE id = ?1",
    };
    TRY(db_merge_announcements(db, from, to));
    TRY(db_reopen_for_versions_of(db, to, from));
    TRY(db_add_counts(db, from, to));
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++)
        TRY(sql_run(db, moves[i], VALUES(TEXT(from), TEXT(to))));

    TRY(sql_run(db, "DELETE FROM buckets WHERE id = ?1", VALUES(TEXT(from))));
    return review(db, to);
}

struct error *db_unite_buckets(struct db *db, const char *first, const char *second)
{
    g_autofree char *spare = NULL;
    TRY(sql_text(db,
                 "SELECT id FROM buckets WHERE id IN (?1, ?2) AND " BUCKET_IS_UNTOUCHED
                 " ORDER BY rowid DESC LIMIT 1",
                 VALUES(TEXT(first), TEXT(second)), &spare));
    if (!spare)
        return NULL;
    return db_merge_buckets(db, spare, strcmp(spare, first) == 0 ? second : first);
}
