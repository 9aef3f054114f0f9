#include "db/group_commit.h"

#include <errno.h>
#include <semaphore.h>
#include <unistd.h>

#include "db/connection.h"
#include "db/statement.h"

/* Savepoints keep their journal in memory. A journal that need not grow again syncs sooner. */
#define BUSY_WRITER_SETTINGS                                                                       \
    "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -8192; PRAGMA journal_size_limit = 1048576"

enum {
    MOST_IN_A_BATCH = 256
};

struct pending {
    db_work *work; /* NULL ends the thread */
    void *context;
    struct error *error;
    sem_t done;
};

struct group_commit {
    struct db *db;
    GAsyncQueue *waiting;
    GThread *thread;
    struct pending *batch[MOST_IN_A_BATCH];
    size_t batch_size;
};

static struct error *run_batch(struct db *db, void *context)
{
    struct group_commit *group = context;
    for (size_t i = 0; i < group->batch_size; i++) {
        struct pending *pending = group->batch[i];
        pending->error = db_transact(db, pending->work, pending->context);

        /* On a full or failing disk SQLite gives up the whole transaction. */
        if (pending->error && sqlite3_get_autocommit(db->sqlite))
            return g_steal_pointer(&pending->error);

        struct pending *next = NULL;
        if (group->batch_size < MOST_IN_A_BATCH && (next = g_async_queue_try_pop(group->waiting)))
            group->batch[group->batch_size++] = next;
    }
    return NULL;
}

static void *commit_batches(void *context)
{
    struct group_commit *group = context;
    while ((group->batch[0] = g_async_queue_pop(group->waiting))->work) {
        group->batch_size = 1;
        AUTO(error) failure = db_transact(group->db, run_batch, group);

        for (size_t i = 0; i < group->batch_size; i++) {
            struct pending *pending = group->batch[i];
            if (failure && !pending->error)
                pending->error = error_new(failure->kind, "%s", failure->message);
            sem_post(&pending->done);
        }
    }
    return NULL;
}

struct group_commit *group_commit_new(struct db *db)
{
    /* These only add speed, so a failure is no reason to stop. */
    error_free(sql_script(db, BUSY_WRITER_SETTINGS));

    struct group_commit *group = g_new0(struct group_commit, 1);
    group->db = db;
    group->waiting = g_async_queue_new();
    group->thread = g_thread_new("commit", commit_batches, group);
    return group;
}

void group_commit_free(struct group_commit *group)
{
    struct pending end = {0};
    g_async_queue_push(group->waiting, &end);
    g_thread_join(group->thread);

    g_async_queue_unref(group->waiting);
    db_free(group->db);
    g_free(group);
}

struct error *group_commit_run(struct group_commit *group, db_work *work, void *context)
{
    struct pending pending = {.work = work, .context = context};
    sem_init(&pending.done, 0, 0);

    g_async_queue_push(group->waiting, &pending);
    TEMP_FAILURE_RETRY(sem_wait(&pending.done));

    sem_destroy(&pending.done);
    return pending.error;
}
