/* The durable queue of replay, minimize and triage jobs. jobs/queue.h works through it. */
#pragma once

#include "core/base/shape.h"
#include "db/db.h"

enum job_kind {
    JOB_TRIAGE,
    JOB_REPLAY,
    JOB_MINIMIZE,
    JOB_RETEST, /* replays the reproducer */
};

enum job_state {
    JOB_QUEUED,
    JOB_RUNNING,
    JOB_DONE,
    JOB_FAILED,
    JOB_CANCELLED,
};

extern const char *const job_kind_names[];
extern const char *const job_state_names[];

struct job {
    int64_t id;
    enum job_kind kind;
    char *report;
    char *bucket;
    char *device;   /* NULL: all devices for a replay, else the one most like the report's */
    bool requested; /* by a person, and so ahead of the automatic ones */
    enum job_state state;
    int attempts; /* begun so far */
    char *handle; /* the executor's name for the latest attempt */
    int64_t created;
    int64_t started;
    int64_t ended;
    char *progress; /* the end of what it has printed */
    char *problem;  /* why the latest attempt failed */
};
DECLARE_SHAPE(job)

struct jobs {
    LIST_OF(struct job) rows;
};
DECLARE_SHAPE(jobs)

/* NULL matches all. */
struct job_filter {
    const char *bucket;
    const char *report;
    const char *state;
    int64_t limit;
};

/* Queues `wanted`'s kind, report, device and `requested`, unless its like is queued or running. */
MUST_CHECK struct error *db_add_job(struct db *db, const struct job *wanted, int64_t *id);

/* Queues triage, once, for each bucket's best report and for those that may be another bug. */
MUST_CHECK struct error *db_queue_new_buckets(struct db *db);

MUST_CHECK struct error *db_load_job(struct db *db, int64_t id, struct job *job);

/* Newest first. */
MUST_CHECK struct error *db_list_jobs(struct db *db, const struct job_filter *filter,
                                      struct jobs *jobs);

/* Begins an attempt at the job whose turn it is; `job->id` stays 0 where there is none. */
MUST_CHECK struct error *db_take_job(struct db *db, struct job *job);

MUST_CHECK struct error *db_set_job_handle(struct db *db, int64_t id, const char *handle);
MUST_CHECK struct error *db_add_job_progress(struct db *db, int64_t id, const char *text);

/* These end the attempt and its tokens. A job that has ended already stays as it is. */
MUST_CHECK struct error *db_end_job(struct db *db, int64_t id, enum job_state state,
                                    const char *problem);
MUST_CHECK struct error *db_retry_job(struct db *db, int64_t id, int seconds, const char *problem);

/* Queues a running job again, without counting the attempt against it. */
MUST_CHECK struct error *db_put_back_job(struct db *db, int64_t id);
