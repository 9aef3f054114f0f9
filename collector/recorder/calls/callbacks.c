#include "collector/recorder/calls/callbacks.h"

#include <sys/mman.h>

#include "collector/recorder/crash/crash.h"
#include "collector/recorder/journal/threads.h"

enum {
    POOL_SIZE = 64 * KIB
};

/* These lie outside the journal, as a forked child still needs those of its parent. */
struct registration {
    void (*function)(void);
    void *user_data;
    uint32_t number;
    struct registration *next_free;
};

static struct {
    struct registration *free;
    struct registration *unused;
    size_t unused_count;
} pool;

static int pending; /* of those that come once */

static struct registration *take_registration(void)
{
    LOCK_SCOPE;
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

/* A callback that is running. */
struct visit {
    struct registration registration;
    struct thread *thread;
    struct nesting outer;
};

static struct visit enter(struct registration *registration, bool is_last_time)
{
    struct visit visit = {.thread = this_thread ? this_thread : threads_add()};
    {
        LOCK_SCOPE;
        visit.registration = *registration;
        if (is_last_time) {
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

static void leave(const struct visit *visit)
{
    if (visit->thread && thread_is_current(visit->thread))
        visit->thread->nesting = visit->outer;
}

#define SCOPED_VISIT __attribute__((cleanup(leave))) struct visit

static void CL_CALLBACK on_context_error(const char *message, const void *details, size_t size,
                                         void *registration)
{
    if (message)
        crash_note_device_message(message);

    SCOPED_VISIT visit = enter(registration, false);
    ((context_error_callback)visit.registration.function)(message, details, size,
                                                          visit.registration.user_data);
}

static void CL_CALLBACK on_context(cl_context context, void *registration)
{
    SCOPED_VISIT visit = enter(registration, true);
    ((context_callback)visit.registration.function)(context, visit.registration.user_data);
}

static void CL_CALLBACK on_mem(cl_mem mem, void *registration)
{
    SCOPED_VISIT visit = enter(registration, true);
    ((mem_callback)visit.registration.function)(mem, visit.registration.user_data);
}

/* Some drivers call this once for each device. */
static void CL_CALLBACK on_program(cl_program program, void *registration)
{
    SCOPED_VISIT visit = enter(registration, false);
    ((program_callback)visit.registration.function)(program, visit.registration.user_data);
}

static void CL_CALLBACK on_event(cl_event event, cl_int state, void *registration)
{
    SCOPED_VISIT visit = enter(registration, true);
    ((event_callback)visit.registration.function)(event, state, visit.registration.user_data);
}

static void CL_CALLBACK on_svm_free(cl_command_queue queue, cl_uint count, void **pointers,
                                    void *registration)
{
    SCOPED_VISIT visit = enter(registration, true);
    ((svm_free_callback)visit.registration.function)(queue, count, pointers,
                                                     visit.registration.user_data);
}

void callbacks_interpose(const struct journal_record *record, int position, uint64_t *words)
{
    static const void *const ours[] = {
        [CALLBACK_CONTEXT_ERROR] = on_context_error,
        [CALLBACK_CONTEXT] = on_context,
        [CALLBACK_MEM] = on_mem,
        [CALLBACK_PROGRAM] = on_program,
        [CALLBACK_EVENT] = on_event,
        [CALLBACK_SVM_FREE] = on_svm_free,
    };

    struct registration *registration = words[position] ? take_registration() : NULL;
    if (!registration)
        return;

    LOCK_SCOPE;
    *registration = (struct registration){
        .function = (void (*)(void))words[position],
        .user_data = (void *)words[position + 1],
        .number = record->began,
    };

    enum api_callback signature = api_calls[record->call].parameters[position].callback;
    pending += signature != CALLBACK_CONTEXT_ERROR && signature != CALLBACK_PROGRAM;
    words[position] = (uint64_t)ours[signature];
    words[position + 1] = (uint64_t)registration;
}

bool callbacks_are_pending(void)
{
    return pending > 0;
}
