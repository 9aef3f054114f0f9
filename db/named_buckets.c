#include "db/named_buckets.h"

#include "core/report/frame_build.h"
#include "core/report/frames.h"
#include "db/bucket_moves.h"
#include "db/buckets.h"
#include "db/statement.h"

struct renaming {
    const struct report *report;
    struct signature before;
    struct signature after;
    char *bucket;
};

static void renaming_clear(struct renaming *renaming)
{
    signature_clear(&renaming->before);
    signature_clear(&renaming->after);
    g_free(renaming->bucket);
}

/* A function's name without a line is coarser than the offset was, and would join two bugs. */
static bool has_better_key(const struct renaming *renaming)
{
    const struct frame *caller = stack_user_frame(report_stack(renaming->report));
    g_autofree char *before = signature_key_digest(renaming->before.key);
    g_autofree char *after = signature_key_digest(renaming->after.key);
    return strcmp(before, after) != 0 && (!caller || caller->file);
}

/* NULL where the next caller has no line, as the key may then differ for want of a debug file. */
static const char *build_of_callers(const struct report *report)
{
    const struct frame *caller = NULL;
    FOR_EACH (frame, report_stack(report)->frames) {
        if (frame_owner(frame) != OWNER_APPLICATION)
            continue;
        if (!frame->file)
            return NULL;
        if (caller)
            break;
        caller = frame;
    }
    return caller ? frame_build_id(report, caller) : NULL;
}

/* Between builds a line may have moved, so only one build's reports can show a second bug. */
static struct error *is_key_parted(struct db *db, const struct renaming *renaming, bool *is_parted)
{
    const char *build_id = build_of_callers(renaming->report);
    if (build_id)
        TRY(sql_run(db,
                    "INSERT INTO named_keys VALUES (key_digest(?1), ?2, key_digest(?3), 0)"
                    " ON CONFLICT DO UPDATE SET is_parted = 1 WHERE named_digest != key_digest(?3)",
                    VALUES(TEXT(renaming->before.key), TEXT(build_id), TEXT(renaming->after.key))));
    return sql_bool(db, "SELECT 1 FROM named_keys WHERE key_digest = key_digest(?1) AND is_parted",
                    VALUES(TEXT(renaming->before.key)), is_parted);
}

static struct error *move_report(struct db *db, const struct renaming *renaming, const char *known)
{
    g_autofree char *to = g_strdup(known);
    if (!to)
        TRY(db_make_bucket(db, renaming->report, &renaming->after, &to));
    if (strcmp(to, renaming->bucket) == 0)
        return NULL;
    return db_move_crashes(db, &(struct crash_choice){renaming->bucket, renaming->report->id, NULL},
                           to);
}

static struct error *retitle_bucket(struct db *db, const struct renaming *renaming)
{
    return sql_run(
        db, "UPDATE buckets SET title = ?3 WHERE id = ?1 AND title = ?2",
        VALUES(TEXT(renaming->bucket), TEXT(renaming->before.title), TEXT(renaming->after.title)));
}

/* `key_digest` stays as clients send it. Searches and pasted crashes go by `key` and `hint`. */
static struct error *add_named_key(struct db *db, const struct renaming *renaming)
{
    const struct signature *after = &renaming->after;
    TRY(sql_run(db, "REPLACE INTO merged_buckets VALUES (key_digest(?2), key_digest(?2), ?1)",
                VALUES(TEXT(renaming->bucket), TEXT(after->key))));
    return sql_run(db,
                   "UPDATE OR IGNORE buckets SET key = ?3, hint = ?4 WHERE id = ?1 AND key = ?2",
                   VALUES(TEXT(renaming->bucket), TEXT(renaming->before.key), TEXT(after->key),
                          TEXT(after->hint)));
}

static struct error *follow_key(struct db *db, const struct renaming *renaming)
{
    bool is_parted = false;
    g_autofree char *known = NULL;
    TRY(is_key_parted(db, renaming, &is_parted));
    TRY(db_find_bucket(db, renaming->after.key, NULL, &known));
    if (!known)
        TRY(db_find_by_hint(db, &renaming->after, &known));
    if (is_parted)
        return move_report(db, renaming, known);

    TRY(retitle_bucket(db, renaming));
    if (!known)
        return add_named_key(db, renaming);
    return strcmp(known, renaming->bucket) ? db_unite_buckets(db, known, renaming->bucket) : NULL;
}

struct error *db_regroup_named(struct db *db, const struct report *unnamed,
                               const struct report *named)
{
    SCOPED(renaming) renaming = {named, report_signature(unnamed), report_signature(named), NULL};
    TRY(sql_text(db, "UPDATE reports SET title = ?2 WHERE id = ?1 RETURNING bucket",
                 VALUES(TEXT(named->id), TEXT(renaming.after.title)), &renaming.bucket));
    return has_better_key(&renaming) ? follow_key(db, &renaming) : retitle_bucket(db, &renaming);
}
