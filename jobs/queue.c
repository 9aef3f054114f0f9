#include "jobs/queue.h"

#include <inttypes.h>
#include <stdatomic.h>

enum {
    LOOK_MICROSECONDS = 200 * 1000,
    DEVICE_LOOK_MICROSECONDS = 3 * G_USEC_PER_SEC,
    RETRY_SECONDS = 2, /* times the attempts so far */
};

struct queue {
    struct executor *executor;
    queue_logger *log;
    struct db *db;
    struct jobs running;
    gint64 next_device_look;
    char *last_trouble;

    GThread *thread;
    GAsyncQueue *wake_calls;
    atomic_bool is_stopping;
};

static void log_job(struct queue *queue, const struct job *job, const char *event,
                    const char *problem)
{
    queue->log("job %" PRId64 " (%s %s) %s%s%s", job->id, job_kind_names[job->kind], job->report,
               event, problem ? ": " : "", problem ? problem : "");
}

static struct error *record_end(struct queue *queue, const struct job *job,
                                const struct attempt *attempt)
{
    if (attempt->state == ATTEMPT_LOST && job->attempts < JOB_MOST_ATTEMPTS) {
        log_job(queue, job, "will be tried again", attempt->problem);
        return db_retry_job(queue->db, job->id, RETRY_SECONDS * job->attempts, attempt->problem);
    }

    enum job_state state = attempt->state == ATTEMPT_DONE ? JOB_DONE : JOB_FAILED;
    log_job(queue, job, job_state_names[state], attempt->problem);
    return db_end_job(queue->db, job->id, state, attempt->problem);
}

/* Others end a job too: by cancelling it, by removing its report, or by posting its result. */
static struct error *watch_job(struct queue *queue, const struct job *job, bool *has_ended)
{
    SCOPED(job) stored = {0};
    AUTO(error) error = db_load_job(queue->db, job->id, &stored);
    if (error && error->kind != ERROR_NOT_FOUND)
        return g_steal_pointer(&error);

    if (stored.state == JOB_RUNNING) {
        SCOPED(attempt) attempt = queue->executor->poll(queue->executor, job);
        if (attempt.progress)
            TRY(db_add_job_progress(queue->db, job->id, attempt.progress));
        if (attempt.state == ATTEMPT_RUNNING)
            return NULL;
        TRY(record_end(queue, job, &attempt));
    }

    *has_ended = true;
    return NULL;
}

static struct error *watch_running_jobs(struct queue *queue)
{
    for (size_t i = queue->running.rows.count; i-- > 0;) {
        struct job *job = &queue->running.rows.items[i];
        bool has_ended = false;
        TRY(watch_job(queue, job, &has_ended));

        if (has_ended) {
            queue->executor->stop(queue->executor, job);
            job_clear(job);
            list_remove(&queue->running.rows, i);
        }
    }
    return NULL;
}

static struct error *start_job(struct queue *queue, struct job *job)
{
    AUTO(error) refusal = queue->executor->start(queue->executor, queue->db, job, &job->handle);
    if (refusal) {
        struct attempt attempt = {.state = ATTEMPT_LOST, .problem = refusal->message};
        return record_end(queue, job, &attempt);
    }

    *list_add(&queue->running.rows) = job_copy(job);
    return db_set_job_handle(queue->db, job->id, job->handle);
}

static struct error *start_queued_jobs(struct queue *queue)
{
    while ((int)queue->running.rows.count < queue->executor->slots && !queue->is_stopping) {
        SCOPED(job) job = {0};
        TRY(db_take_job(queue->db, &job));
        if (job.id == 0)
            break;
        TRY(start_job(queue, &job));
    }
    return NULL;
}

static struct error *look_for_new_devices(struct queue *queue)
{
    if (queue->executor->slots == 0 || g_get_monotonic_time() < queue->next_device_look)
        return NULL;
    queue->next_device_look = g_get_monotonic_time() + DEVICE_LOOK_MICROSECONDS;

    SCOPED(job_devices) devices = {0};
    TRY(queue->executor->list_devices(queue->executor, &devices));
    return db_queue_retests(queue->db, &devices);
}

static struct error *look(struct queue *queue)
{
    TRY(watch_running_jobs(queue));
    TRY(db_queue_new_buckets(queue->db));
    TRY(start_queued_jobs(queue));
    return look_for_new_devices(queue);
}

/* Takes over the error. One that lasts is logged once. */
static void log_trouble(struct queue *queue, struct error *error)
{
    if (error && g_strcmp0(error->message, queue->last_trouble) != 0) {
        queue->log("the job queue is held up: %s", error->message);
        g_free(queue->last_trouble);
        queue->last_trouble = g_strdup(error->message);
    }
    error_free(error);
}

static void *work(void *context)
{
    struct queue *queue = context;
    while (!queue->is_stopping) {
        log_trouble(queue, look(queue));
        g_async_queue_timeout_pop(queue->wake_calls, LOOK_MICROSECONDS);
    }

    if (!queue->executor->outlives_server) {
        FOR_EACH (job, queue->running.rows) {
            queue->executor->stop(queue->executor, job);
            log_trouble(queue, db_put_back_job(queue->db, job->id));
        }
    }
    return NULL;
}

/* Jobs that are still marked as running were left by a server that was killed. */
static struct error *resume(struct queue *queue)
{
    struct job_filter filter = {.state = job_state_names[JOB_RUNNING], .limit = INT_MAX};
    SCOPED(jobs) left = {0};
    TRY(db_list_jobs(queue->db, &filter, &left));

    FOR_EACH (job, left.rows) {
        if (queue->executor->outlives_server && job->handle)
            *list_add(&queue->running.rows) = job_copy(job);
        else
            TRY(db_put_back_job(queue->db, job->id));
    }
    return NULL;
}

struct error *queue_start(struct executor *executor, queue_logger *log, struct queue **started)
{
    AUTO(queue) queue = g_new0(struct queue, 1);
    queue->executor = executor;
    queue->log = log;
    queue->wake_calls = g_async_queue_new();
    TRY(db_open_home(&queue->db));
    TRY(resume(queue));

    queue->thread = g_thread_new("jobs", work, queue);
    *started = g_steal_pointer(&queue);
    return NULL;
}

void queue_wake(struct queue *queue)
{
    g_async_queue_push(queue->wake_calls, queue);
}

void queue_free(struct queue *queue)
{
    queue->is_stopping = true;
    queue_wake(queue);
    if (queue->thread)
        g_thread_join(queue->thread);

    g_async_queue_unref(queue->wake_calls);
    jobs_clear(&queue->running);
    db_free(queue->db);
    g_free(queue->last_trouble);
    g_free(queue);
}
