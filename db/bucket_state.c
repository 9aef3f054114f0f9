#include "db/bucket_state.h"

#include "core/base/versions.h"
#include "core/report/findings.h"
#include "db/announcements.h"
#include "db/statement.h"
#include "db/version_counts.h"

#define ORIGINAL "(SELECT ifnull(duplicate_of, id) FROM buckets WHERE id = ?1)"

const char *const bucket_state_names[] = {"open", "fixed", "ignored", "duplicate", NULL};

/* clang-format off */
SHAPE(bucket_verdict,
      ENUM_FIELD(bucket_verdict, state, bucket_state_names),
      FIELD(bucket_verdict, note),
      FIELD(bucket_verdict, link),
      FIELD(bucket_verdict, fixed_in),
      FIELD(bucket_verdict, duplicate_of),
      FIELD(bucket_verdict, reopened_by));
/* clang-format on */

struct error *db_load_verdict(struct db *db, const char *bucket, struct bucket_verdict *verdict)
{
    LIST_OF(struct bucket_verdict) found = {0};
    TRY(sql_list(db, "SELECT * FROM buckets WHERE id = ?1", VALUES(TEXT(bucket)),
                 &bucket_verdict_shape, &found));
    if (found.count == 0)
        return error_new(ERROR_NOT_FOUND, "there is no bucket '%s'", bucket);

    *verdict = found.items[0];
    g_free(found.items);
    return NULL;
}

/* ---- Deciding */

static bool is_set(const char *text)
{
    return text && *text;
}

static struct error *check_original(struct db *db, const char *bucket, const char *original)
{
    if (!is_set(original))
        return error_new(ERROR_INVALID, "duplicate_of must be the id of the other bucket");
    if (strcmp(original, bucket) == 0)
        return error_new(ERROR_INVALID, "duplicate_of must be another bucket than this one");

    SCOPED(bucket_verdict) verdict = {0};
    AUTO(error) missing = db_load_verdict(db, original, &verdict);
    if (missing)
        return error_new(ERROR_INVALID, "duplicate_of: %s", missing->message);
    if (verdict.duplicate_of)
        return error_new(ERROR_INVALID, "duplicate_of: bucket %s is itself a duplicate, of %s",
                         original, verdict.duplicate_of);
    return NULL;
}

static struct error *check_verdict(struct db *db, const char *bucket,
                                   const struct bucket_verdict *verdict)
{
    if (is_set(verdict->link) && !g_regex_match_simple("^https?://\\S+\\z", verdict->link, 0, 0))
        return error_new(ERROR_INVALID, "link must start with https:// or http://");
    if (is_set(verdict->fixed_in) && !release_is_valid(verdict->fixed_in))
        return error_new(ERROR_INVALID, "fixed_in must end in a version, like 2.1 or PoCL 7.1");
    if (verdict->state == BUCKET_DUPLICATE)
        return check_original(db, bucket, verdict->duplicate_of);
    return NULL;
}

/* Gives all that were marked as its duplicates, or as theirs, the bucket at the chain's end. */
static struct error *update_duplicates(struct db *db, const char *bucket)
{
    return sql_run(
        db,
        "WITH RECURSIVE marked (id) AS ("
        "  SELECT id FROM buckets WHERE marked_duplicate_of = ?1 UNION"
        "  SELECT buckets.id FROM buckets JOIN marked ON marked_duplicate_of = marked.id)"
        " UPDATE buckets SET duplicate_of = " ORIGINAL " WHERE id IN marked",
        VALUES(TEXT(bucket)));
}

struct error *db_release_duplicates(struct db *db, const char *bucket)
{
    SCOPED(string_list) released = {0};
    TRY(sql_texts(db,
                  "UPDATE buckets SET (marked_duplicate_of, duplicate_of, state) ="
                  " (SELECT marked_duplicate_of, duplicate_of,"
                  "  iif(duplicate_of IS NULL, 'open', 'duplicate') FROM buckets WHERE id = ?1)"
                  " WHERE marked_duplicate_of = ?1 RETURNING id",
                  VALUES(TEXT(bucket)), &released));
    FOR_EACH (id, released)
        TRY(update_duplicates(db, *id));
    return NULL;
}

struct saving {
    const char *bucket;
    const struct bucket_verdict *verdict;
};

static struct error *save_verdict(struct db *db, void *context)
{
    const struct saving *saving = context;
    const struct bucket_verdict *verdict = saving->verdict;
    const char *original = verdict->state == BUCKET_DUPLICATE ? verdict->duplicate_of : NULL;
    TRY(check_verdict(db, saving->bucket, verdict));

    TRY(sql_run(db,
                "UPDATE buckets SET state = ?2, note = nullif(?3, ''), link = nullif(?4, ''),"
                " fixed_in = nullif(?5, ''), duplicate_of = ?6,"
                " marked_duplicate_of = iif(duplicate_of = ?6, marked_duplicate_of, ?6),"
                " reopened_by = iif(?2 = 'open', reopened_by, NULL) WHERE id = ?1",
                VALUES(TEXT(saving->bucket), TEXT(bucket_state_names[verdict->state]),
                       TEXT(verdict->note), TEXT(verdict->link), TEXT(verdict->fixed_in),
                       TEXT(original))));
    if (original)
        TRY(db_withdraw_new_bucket(db, saving->bucket));
    return update_duplicates(db, saving->bucket);
}

struct error *db_save_verdict(struct db *db, const char *bucket,
                              const struct bucket_verdict *verdict)
{
    return db_transact(db, save_verdict, &(struct saving){bucket, verdict});
}

/* ---- Reopening */

/* Sets `fixed_in` to "" for a fix without a version, and leaves it where there is no fix. */
static struct error *find_fix(struct db *db, const char *bucket, char **fixed_in)
{
    return sql_text(
        db, "SELECT ifnull(fixed_in, '') FROM buckets WHERE id = " ORIGINAL " AND +state = 'fixed'",
        VALUES(TEXT(bucket)), fixed_in);
}

static bool has_fix(const struct version_count *crashed, const char *fixed_in)
{
    SCOPED(release) fix = release_parse(fixed_in);
    bool is_meant = fix.name ? release_is_of(&fix, crashed->name)
                             : strcmp(crashed->subject, SUBJECT_APPLICATION) == 0;
    return is_meant && version_is_valid(crashed->version) && version_is_valid(fix.version) &&
           version_compare(crashed->version, fix.version) >= 0;
}

static bool is_latest(const struct version_count *crashed, const struct version_counts *seen)
{
    bool has_predecessor = false;
    FOR_EACH (other, seen->rows) {
        if (strcmp(other->subject, crashed->subject) != 0 ||
            strcmp(other->name, crashed->name) != 0 || !version_is_valid(other->version))
            continue;
        if (version_compare(other->version, crashed->version) >= 0)
            return false;
        has_predecessor = true;
    }
    return has_predecessor;
}

struct error *db_find_unfixed_version(struct db *db, const char *bucket,
                                      const struct crash_summary *summary, char **version)
{
    g_autofree char *fixed_in = NULL;
    TRY(find_fix(db, bucket, &fixed_in));
    if (!fixed_in)
        return NULL;

    SCOPED(version_counts) seen = {0};
    if (!*fixed_in)
        TRY(db_version_counts(db, bucket, &seen));

    const struct version_count crashed[] = {
        {SUBJECT_APPLICATION, summary->application, summary->application_version, 1},
        {SUBJECT_DRIVER, summary->driver, summary->driver_version, 1},
    };
    for (const struct version_count *it = crashed; it < crashed + G_N_ELEMENTS(crashed); it++) {
        if (it->name && version_is_valid(it->version) &&
            (*fixed_in ? has_fix(it, fixed_in) : is_latest(it, &seen))) {
            *version = g_strdup_printf("%s %s", it->name, it->version);
            break;
        }
    }
    return NULL;
}

struct error *db_reopen_if_unfixed(struct db *db, const char *bucket,
                                   const struct crash_summary *summary)
{
    g_autofree char *version = NULL;
    TRY(db_find_unfixed_version(db, bucket, summary, &version));
    if (!version)
        return NULL;

    return sql_run(
        db,
        "UPDATE buckets SET state = 'open', reopened_by = substr(?2, 1, 200) WHERE id = " ORIGINAL,
        VALUES(TEXT(bucket), TEXT(version)));
}

struct error *db_reopen_for_versions_of(struct db *db, const char *bucket, const char *other)
{
    SCOPED(version_counts) seen = {0};
    TRY(db_version_counts(db, other, &seen));
    FOR_EACH (row, seen.rows) {
        struct crash_summary of_driver = {.driver = row->name, .driver_version = row->version};
        struct crash_summary of_application = {.application = row->name,
                                               .application_version = row->version};
        bool is_driver = strcmp(row->subject, SUBJECT_DRIVER) == 0;
        TRY(db_reopen_if_unfixed(db, bucket, is_driver ? &of_driver : &of_application));
    }
    return NULL;
}

struct error *db_take_back_reopening(struct db *db, const char *bucket)
{
    g_autofree char *fixed_in = NULL;
    TRY(sql_text(db,
                 "SELECT ifnull(fixed_in, reopened_by) FROM buckets WHERE id = " ORIGINAL
                 " AND reopened_by IS NOT NULL",
                 VALUES(TEXT(bucket)), &fixed_in));
    if (!fixed_in)
        return NULL;

    SCOPED(version_counts) seen = {0};
    TRY(sql_list(db,
                 "SELECT subject, name, version FROM bucket_versions WHERE count > 0 AND bucket IN"
                 " (SELECT id FROM buckets WHERE id = " ORIGINAL " OR duplicate_of = " ORIGINAL ")",
                 VALUES(TEXT(bucket)), &version_count_shape, &seen.rows));
    FOR_EACH (row, seen.rows) {
        if (has_fix(row, fixed_in))
            return NULL;
    }

    TRY(db_withdraw_reopening(db, bucket));
    return sql_run(db,
                   "UPDATE buckets SET state = 'fixed', reopened_by = NULL WHERE id = " ORIGINAL,
                   VALUES(TEXT(bucket)));
}

/* ---- Telling */

struct error *db_what_is_known(struct db *db, const char *bucket, char **known)
{
    g_autofree char *fixed_in = NULL;
    TRY(find_fix(db, bucket, &fixed_in));
    if (fixed_in) {
        *known = g_strconcat("fixed in ", *fixed_in ? fixed_in : "a later version", NULL);
        return NULL;
    }

    SCOPED(replay_table) replays = {0};
    TRY(sql_list(db,
                 "SELECT * FROM replays WHERE report = (SELECT report FROM buckets WHERE id = ?1)",
                 VALUES(TEXT(bucket)), &replay_shape, &replays.rows));
    *known = replay_table_version_summary(&replays);
    return NULL;
}
