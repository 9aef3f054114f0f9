#include "db/bucket_state.h"

#include "core/findings.h"
#include "db/counts.h"
#include "db/statement.h"

#define ORIGINAL "(SELECT ifnull(duplicate_of, id) FROM buckets WHERE id = ?1)"

const char *const bucket_state_names[] = {"open", "fixed", "ignored", "duplicate", NULL};

/* clang-format off */
SHAPE(verdict,
      ENUM_FIELD(verdict, state, bucket_state_names),
      FIELD(verdict, note),
      FIELD(verdict, link),
      FIELD(verdict, fixed_in),
      FIELD(verdict, duplicate_of),
      FIELD(verdict, reopened_by));
/* clang-format on */

struct error *db_load_verdict(struct db *db, const char *bucket, struct verdict *verdict)
{
    LIST_OF(struct verdict) found = {0};
    TRY(sql_list(db, "SELECT * FROM buckets WHERE id = ?1", VALUES(TEXT(bucket)), &verdict_shape,
                 &found));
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
        return error_new(ERROR_INVALID, "a duplicate needs duplicate_of, the other bucket's id");
    if (strcmp(original, bucket) == 0)
        return error_new(ERROR_INVALID, "a bucket cannot be a duplicate of itself");

    SCOPED(verdict) verdict = {0};
    AUTO(error) missing = db_load_verdict(db, original, &verdict);
    if (missing)
        return error_new(ERROR_INVALID, "duplicate_of: %s", missing->message);
    if (verdict.duplicate_of)
        return error_new(ERROR_INVALID, "bucket %s is itself a duplicate, of %s", original,
                         verdict.duplicate_of);
    return NULL;
}

static struct error *check_verdict(struct db *db, const char *bucket, const struct verdict *verdict)
{
    if (is_set(verdict->link) && !g_regex_match_simple("^https?://\\S+\\z", verdict->link, 0, 0))
        return error_new(ERROR_INVALID, "the link must start with https:// or http://");
    if (is_set(verdict->fixed_in) &&
        !g_regex_match_simple("^(\\S.* )?v?\\d\\S*\\z", verdict->fixed_in, 0, 0))
        return error_new(ERROR_INVALID, "fixed_in must end in a version, like 2.1 or PoCL 7.1");
    if (verdict->state == BUCKET_DUPLICATE)
        return check_original(db, bucket, verdict->duplicate_of);
    return NULL;
}

struct saving {
    const char *bucket;
    const struct verdict *verdict;
};

static struct error *save_verdict(struct db *db, void *context)
{
    const struct saving *saving = context;
    const struct verdict *verdict = saving->verdict;
    const char *original = verdict->state == BUCKET_DUPLICATE ? verdict->duplicate_of : NULL;
    TRY(check_verdict(db, saving->bucket, verdict));

    TRY(sql_run(db,
                "UPDATE buckets SET state = ?2, note = nullif(?3, ''), link = nullif(?4, ''),"
                " fixed_in = nullif(?5, ''), duplicate_of = ?6,"
                " reopened_by = iif(?2 = 'open', reopened_by, NULL) WHERE id = ?1",
                VALUES(TEXT(saving->bucket), TEXT(bucket_state_names[verdict->state]),
                       TEXT(verdict->note), TEXT(verdict->link), TEXT(verdict->fixed_in),
                       TEXT(original))));

    /* Its own duplicates follow it, so that there are never chains. */
    return sql_run(db,
                   "UPDATE buckets SET duplicate_of = ?2 WHERE duplicate_of = ?1 AND ?2 NOT NULL",
                   VALUES(TEXT(saving->bucket), TEXT(original)));
}

struct error *db_save_verdict(struct db *db, const char *bucket, const struct verdict *verdict)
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

static const char *without_v(const char *version)
{
    return version[0] == 'v' ? version + 1 : version;
}

static bool has_fix(const struct version_count *crashed, const char *fixed_in)
{
    const char *blank = strrchr(fixed_in, ' ');
    g_autofree char *name = blank ? g_strndup(fixed_in, blank - fixed_in) : NULL;
    bool is_meant = name ? g_ascii_strcasecmp(name, crashed->name) == 0
                         : strcmp(crashed->subject, SUBJECT_APPLICATION) == 0;

    const char *version = blank ? blank + 1 : fixed_in;
    return is_meant && version_compare(without_v(crashed->version), without_v(version)) >= 0;
}

static bool is_latest(const struct version_count *crashed, const struct version_counts *seen)
{
    bool has_predecessor = false;
    FOR_EACH (other, seen->rows) {
        if (strcmp(other->subject, crashed->subject) != 0 ||
            strcmp(other->name, crashed->name) != 0)
            continue;
        if (version_compare(other->version, crashed->version) >= 0)
            return false;
        has_predecessor = true;
    }
    return has_predecessor;
}

struct error *db_find_unfixed_version(struct db *db, const char *bucket,
                                      const struct sighting *sighting, char **version)
{
    g_autofree char *fixed_in = NULL;
    TRY(find_fix(db, bucket, &fixed_in));
    if (!fixed_in)
        return NULL;

    SCOPED(version_counts) seen = {0};
    if (!*fixed_in)
        TRY(db_version_counts(db, bucket, &seen));

    const struct version_count crashed[] = {
        {SUBJECT_APPLICATION, sighting->application, sighting->application_version, 1},
        {SUBJECT_DRIVER, sighting->driver, sighting->driver_version, 1},
    };
    for (const struct version_count *it = crashed; it < crashed + G_N_ELEMENTS(crashed); it++) {
        if (it->name && it->version && (*fixed_in ? has_fix(it, fixed_in) : is_latest(it, &seen))) {
            *version = g_strdup_printf("%s %s", it->name, it->version);
            break;
        }
    }
    return NULL;
}

struct error *db_reopen_if_unfixed(struct db *db, const char *bucket,
                                   const struct sighting *sighting)
{
    g_autofree char *version = NULL;
    TRY(db_find_unfixed_version(db, bucket, sighting, &version));
    if (!version)
        return NULL;

    return sql_run(
        db,
        "UPDATE buckets SET state = 'open', reopened_by = substr(?2, 1, 200) WHERE id = " ORIGINAL,
        VALUES(TEXT(bucket), TEXT(version)));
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
