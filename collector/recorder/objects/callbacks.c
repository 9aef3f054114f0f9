#include "collector/recorder/objects/callbacks.h"

#include <sys/mman.h>

enum {
    POOL_SIZE = 64 * KIB
};

static struct {
    struct registration *free;
    struct registration *unused;
    size_t unused_count;
} pool;

static int pending; /* of those that come once */

static struct registration *take_registration(void)
{
    struct registration *registration = pool.free;
    if (registration) {
        pool.free = registration->next_free;
        return registration;
    }

    if (pool.unused_count == 0) {
        void *more =
            mmap(NULL, POOL_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (more == MAP_FAILED)
            return NULL;
        pool.unused = more;
        pool.unused_count = POOL_SIZE / sizeof *pool.unused;
    }
    pool.unused_count--;
    return pool.unused++;
}

struct visit callback_enter(struct thread *thread, struct registration *registration)
{
    struct visit visit = {.thread = thread};
    {
        LOCK_SCOPE;
        visit.registration = *registration;
        if (registration->comes_once) {
            pending--;
            registration->next_free = pool.free;
            pool.free = registration;
        }
    }

    if (visit.thread) {
        visit.outer = visit.thread->nesting;
        visit.thread->nesting = (struct nesting){.stage_floor = visit.thread->shared.used,
                                                 .callback = visit.registration.number};
    }
    return visit;
}

void callback_leave(const struct visit *visit)
{
    if (visit->thread && thread_is_current(visit->thread))
        visit->thread->nesting = visit->outer;
}

struct registration *callbacks_register(const struct registration *wanted)
{
    LOCK_SCOPE;
    struct registration *registration = take_registration();
    if (registration) {
        *registration = *wanted;
        pending += wanted->comes_once;
    }
    return registration;
}

bool callbacks_are_pending(void)
{
    return pending > 0;
}
