/* swapcontext() makes a system call, so it only starts a stack; the compiler's jumps do the rest.
 */
#include "api/cuda/ptx/runtime/scheduler.h"

#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "api/cuda/table/libraries.h"

static struct running_thread *threads;
static struct running_thread *current;
static void *scheduler_context[5];

__attribute__((noinline, noreturn)) static void jump_to(void **context)
{
    __builtin_longjmp(context, 1);
}

__attribute__((noinline)) static void switch_context(void **from, void **to)
{
    if (!__builtin_setjmp(from))
        jump_to(to);
}

/* One that ends from within a call is started anew, so this is the only frame at its start. */
static void ptx_run_threads(void)
{
    for (struct running_thread *thread = current;;) {
        const struct running_launch *launch = launch_of(&thread->visible);
        launch->code(&thread->visible, launch->parameters);
        thread->state = THREAD_ENDED;
        switch_context(thread->context, scheduler_context);
    }
}

__attribute__((noinline)) static void start_anew(struct running_thread *thread)
{
    ucontext_t start;
    thread->is_started = true;
    getcontext(&start);
    start.uc_stack = (stack_t){.ss_sp = thread->stack, .ss_size = THREAD_STACK_SIZE};
    start.uc_link = NULL;
    makecontext(&start, ptx_run_threads, 0);
    if (!__builtin_setjmp(scheduler_context))
        setcontext(&start);
}

static void resume(struct running_thread *thread)
{
    current = thread;
    if (thread->is_started)
        switch_context(scheduler_context, thread->context);
    else
        start_anew(thread);
}

struct running_thread *scheduler_threads(void)
{
    size_t span = THREAD_STACK_SIZE + getpagesize();
    char *stacks = threads ? NULL
                           : mmap(NULL, MOST_BLOCK_THREADS * span, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (!stacks || stacks == MAP_FAILED)
        return threads;

    threads = g_new0(struct running_thread, MOST_BLOCK_THREADS);
    for (size_t i = 0; i < MOST_BLOCK_THREADS; i++) {
        mprotect(stacks + i * span, getpagesize(), PROT_NONE);
        threads[i].stack = stacks + i * span + getpagesize();
        threads[i].visible.stack_limit = (uint64_t)threads[i].stack + LARGEST_FRAME;
    }
    return threads;
}

/* Where none waits for another, they all take turns on one stack, which stays in the cache. */
static void run_in_order(struct running_launch *launch)
{
    struct running_thread *first = launch->threads;
    struct thread_of_block *own = &first->visible;
    for (unsigned i = 0; i < launch->thread_count && !launch->status; i++) {
        const struct thread_of_block *next = &launch->threads[i].visible;
        if (launch->threads[i].state == THREAD_ENDED)
            continue;

        memcpy(own->id, next->id, sizeof own->id);
        own->number = i;
        own->turns = first->refused_size = 0;
        own->is_watched = next->is_watched;
        own->is_followed = next->is_followed;
        resume(first);
    }
}

static void run_ready_threads(struct running_launch *launch)
{
    for (unsigned i = 0; i < launch->thread_count && !launch->status; i++) {
        struct running_thread *thread = &launch->threads[i];
        if (thread->state != THREAD_READY)
            continue;

        resume(thread);
        launch->live_count -= thread->state == THREAD_ENDED;
    }
}

void scheduler_run_block(struct running_launch *launch,
                         void (*after_round)(struct running_launch *))
{
    if (!launch->translation->waits)
        return run_in_order(launch);

    for (launch->live_count = launch->thread_count; launch->live_count > 0 && !launch->status;) {
        run_ready_threads(launch);
        if (launch->live_count > 0 && !launch->status)
            after_round(launch);
    }

    for (unsigned i = 0; launch->status && i < launch->thread_count; i++)
        launch->threads[i].is_started = false;
}

void scheduler_pause(struct running_thread *thread, enum thread_state state)
{
    thread->state = state;
    thread->pauses++;
    switch_context(thread->context, scheduler_context);
}

void scheduler_end_thread(struct running_thread *thread)
{
    thread->state = THREAD_ENDED;
    thread->is_started = false;
    jump_to(scheduler_context);
}

void scheduler_end_launch(struct running_thread *thread, int status)
{
    if (g_getenv(PTX_DEBUG_VARIABLE))
        raise(SIGTRAP);

    launch_of(&thread->visible)->status = status;
    scheduler_end_thread(thread);
}
