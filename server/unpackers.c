#include "server/unpackers.h"

#include <errno.h>
#include <semaphore.h>
#include <unistd.h>

enum {
    THREADS_PER_CORE = 2 /* so that a large upload, or the disk, holds up no small one */
};

struct turn {
    unpacking *work;
    void *context;
    struct error *error;
    sem_t done;
};

static void take_turn(void *waiting, void *unused G_GNUC_UNUSED)
{
    struct turn *turn = waiting;
    turn->error = turn->work(turn->context);
    sem_post(&turn->done);
}

GThreadPool *unpackers_new(void)
{
    int count = THREADS_PER_CORE * (int)g_get_num_processors();
    return g_thread_pool_new(take_turn, NULL, count, TRUE, NULL);
}

struct error *unpackers_run(GThreadPool *unpackers, unpacking *work, void *context)
{
    struct turn turn = {.work = work, .context = context};
    sem_init(&turn.done, 0, 0);

    g_thread_pool_push(unpackers, &turn, NULL);
    TEMP_FAILURE_RETRY(sem_wait(&turn.done));

    sem_destroy(&turn.done);
    return turn.error;
}
