#include "db/jobs.h"

#include <inttypes.h>

#include "db/statement.h"

#define IS_UNFINISHED "state IN ('queued', 'running')"
#define REPORTS_TO_TRIAGE                                                                          \
    "SELECT report FROM buckets WHERE report IS NOT queued_report"                                 \
    " UNION ALL SELECT id FROM reports WHERE wants_triage"
#define MATCHES_FILTER                                                                             \
    " (?2 IS NULL OR report = ?2) AND (?3 IS NULL OR +state = ?3) ORDER BY id DESC LIMIT ?4"

enum {
    PROGRESS_CHARACTERS = 16 * 1024
};

const char *const job_kind_names[] = {"triage", "replay", "minimize", "retest", NULL};
const char *const job_state_names[] = {"queued", "running", "done", "failed", "cancelled", NULL};

/* clang-format off */
SHAPE(job,
      FIELD(job, id),
      ENUM_FIELD(job, kind, job_kind_names),
      FIELD(job, report),
      FIELD(job, bucket),
      FIELD(job, device),
      FIELD(job, requested),
      ENUM_FIELD(job, state, job_state_names),
      FIELD(job, attempts),
      FIELD(job, handle),
      FIELD(job, created),
      FIELD(job, started),
      FIELD(job, ended),
      FIELD(job, progress),
      FIELD(job, problem));

SHAPE(jobs, LIST_FIELD(jobs, rows, job));
/* clang-format on */

struct addition {
    const struct job *wanted;
    int64_t id;
};

static struct error *add_job(struct db *db, void *context)
{
    struct addition *addition = context;
    const struct job *job = addition->wanted;
    const struct sql_value *values = VALUES(TEXT(job_kind_names[job->kind]), TEXT(job->report),
                                            TEXT(job->device), INTEGER(job->requested));

    TRY(sql_integer(db,
                    "UPDATE jobs SET requested = max(requested, ?4) WHERE kind = ?1 AND report = ?2"
                    " AND device IS ?3 AND +" IS_UNFINISHED " RETURNING id",
                    values, &addition->id));
    if (addition->id)
        return NULL;

    return sql_integer(db,
                       "INSERT INTO jobs (kind, report, bucket, device, requested, created)"
                       " SELECT ?1, id, bucket, ?3, ?4, unixepoch() FROM reports WHERE id = ?2"
                       " RETURNING id",
                       values, &addition->id);
}

struct error *db_add_job(struct db *db, const struct job *wanted, int64_t *id)
{
    struct addition addition = {.wanted = wanted};
    TRY(db_transact(db, add_job, &addition));
    *id = addition.id;
    return NULL;
}

static struct error *queue_new_buckets(struct db *db, void *context G_GNUC_UNUSED)
{
    TRY(sql_run(db,
                "INSERT INTO jobs (kind, report, bucket, created)"
                " SELECT 'triage', id, bucket, unixepoch() FROM reports"
                " WHERE id IN (" REPORTS_TO_TRIAGE ")"
                " AND NOT EXISTS (SELECT 1 FROM diagnoses WHERE report = reports.id)"
                " AND NOT EXISTS (SELECT 1 FROM jobs WHERE report = reports.id AND kind = 'triage')"
                " ORDER BY number",
                NULL));
    TRY(sql_run(db, "UPDATE reports SET wants_triage = 0 WHERE wants_triage", NULL));
    return sql_run(
        db, "UPDATE buckets SET queued_report = report WHERE report IS NOT queued_report", NULL);
}

/* This runs several times a second, so it looks before it takes the write lock. */
struct error *db_queue_new_buckets(struct db *db)
{
    bool any = false;
    TRY(sql_bool(db, "SELECT EXISTS (" REPORTS_TO_TRIAGE ")", NULL, &any));
    return any ? db_transact(db, queue_new_buckets, NULL) : NULL;
}

struct error *db_load_job(struct db *db, int64_t id, struct job *job)
{
    SCOPED(jobs) found = {0};
    TRY(sql_list(db, "SELECT * FROM jobs WHERE id = ?1", VALUES(INTEGER(id)), &job_shape,
                 &found.rows));
    if (found.rows.count == 0)
        return error_new(ERROR_NOT_FOUND, "there is no job %" PRId64, id);

    *job = TAKE(found.rows.items[0]);
    return NULL;
}

struct error *db_list_jobs(struct db *db, const struct job_filter *filter, struct jobs *jobs)
{
    /* Two statements, so that SQLite can use the bucket's index. */
    return sql_list(db,
                    filter->bucket ? "SELECT * FROM jobs WHERE bucket = ?1 AND" MATCHES_FILTER
                                   : "SELECT * FROM jobs WHERE" MATCHES_FILTER,
                    VALUES(TEXT(filter->bucket), TEXT(filter->report), TEXT(filter->state),
                           INTEGER(filter->limit)),
                    &job_shape, &jobs->rows);
}

/* Two jobs on one report would overwrite each other's findings, unless only devices differ. */
struct error *db_take_job(struct db *db, struct job *job)
{
    int64_t id = 0;
    TRY(sql_integer(db,
                    "SELECT id FROM jobs AS next WHERE state = 'queued'"
                    " AND not_before <= unixepoch() AND NOT EXISTS (SELECT 1 FROM jobs"
                    "   WHERE report = next.report AND +state = 'running'"
                    "   AND (kind != next.kind OR kind = 'minimize'))"
                    " ORDER BY requested DESC, id LIMIT 1",
                    NULL, &id));
    if (id == 0)
        return NULL;

    TRY(sql_run(db,
                "UPDATE jobs SET state = 'running', attempts = attempts + 1, handle = NULL,"
                " started = unixepoch() WHERE id = ?1 AND state = 'queued'",
                VALUES(INTEGER(id))));
    return sql_changes(db) ? db_load_job(db, id, job) : NULL;
}

struct error *db_set_job_handle(struct db *db, int64_t id, const char *handle)
{
    return sql_run(db, "UPDATE jobs SET handle = ?2 WHERE id = ?1",
                   VALUES(INTEGER(id), TEXT(handle)));
}

struct error *db_add_job_progress(struct db *db, int64_t id, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return sql_run(db, "UPDATE jobs SET progress = substr(progress || ?2, -?3) WHERE id = ?1",
                   VALUES(INTEGER(id), TEXT(valid), INTEGER(PROGRESS_CHARACTERS)));
}

struct error *db_end_job(struct db *db, int64_t id, enum job_state state, const char *problem)
{
    return sql_run(db,
                   "UPDATE jobs SET state = ?2, problem = ?3, ended = unixepoch()"
                   " WHERE id = ?1 AND " IS_UNFINISHED,
                   VALUES(INTEGER(id), TEXT(job_state_names[state]), TEXT(problem)));
}

struct error *db_retry_job(struct db *db, int64_t id, int seconds, const char *problem)
{
    return sql_run(db,
                   "UPDATE jobs SET state = 'queued', not_before = unixepoch() + ?2, problem = ?3"
                   " WHERE id = ?1 AND state = 'running'",
                   VALUES(INTEGER(id), INTEGER(seconds), TEXT(problem)));
}

struct error *db_put_back_job(struct db *db, int64_t id)
{
    return sql_run(db,
                   "UPDATE jobs SET state = 'queued', attempts = attempts - 1"
                   " WHERE id = ?1 AND state = 'running'",
                   VALUES(INTEGER(id)));
}
