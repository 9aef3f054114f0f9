/* What the recorder keeps for each thread that makes calls. */
#pragma once

#include "collector/recorder/journal/session.h"

/* Where a thread stands. A callback gets a fresh one, on top of the call that it interrupts. */
struct nesting {
    const void *wrapper; /* the frame of the wrapper that is running, or NULL */
    uint32_t stage_floor;
    uint32_t callback;
};

/* A small kernel argument as the thread last set it. See bindings.h. */
struct argument_memo {
    uint64_t kernel;
    uint64_t value;
    uint64_t generation;
    uint32_t index;
    uint32_t size;
};

/* A function past its first launches, where arguments come with each. */
struct launch_memo {
    uint64_t function;
    uint64_t stream;
    uint64_t generation;
    const void *layout;
    bool is_portable;
};

enum {
    ARGUMENT_MEMOS = 64,
    LAUNCH_MEMOS = 64,
};

struct thread {
    const char *stack_low;
    const char *stack_high;
    struct nesting nesting;
    uint64_t finished_event; /* that it last polled and found complete */

    /* See watch.c. */
    uint32_t unwatched;
    uint32_t stride;
    uint64_t watched_at;

    struct argument_memo memos[ARGUMENT_MEMOS];
    struct launch_memo launches[LAUNCH_MEMOS];

    /* See host_changes.c. */
    bool has_own_float_mode;
    uint32_t float_mode;

    _Alignas(64) struct journal_thread shared;
};

extern PER_THREAD struct thread *this_thread;

/* Sets `this_thread` up. NULL where there is no room. */
struct thread *threads_add(struct journal *journal);

/*
 * On entering a wrapper. NULL where the call is not to be recorded: a driver or a loader makes it
 * on behalf of another, or a fault is being reported.
 */
static inline __attribute__((always_inline)) struct thread *thread_enter(struct thread *thread)
{
    const void *frame = __builtin_frame_address(0);
    if (!thread || session.journal->crash.state == CRASH_SAVED)
        return NULL;

    /* A wrapper whose frame is no longer above ours was left by a jump or an exception. */
    if (thread->nesting.wrapper && frame < thread->nesting.wrapper)
        return NULL;

    thread->nesting.wrapper = frame;
    return thread;
}

/* False where a fork came in between, after which the thread's state is the parent's. */
static inline bool thread_is_current(const struct thread *thread)
{
    return thread == this_thread;
}

static inline void thread_leave(struct thread *thread)
{
    thread->nesting.wrapper = NULL;
    atomic_store_explicit(&thread->shared.used, thread->nesting.stage_floor, memory_order_release);
}

/* Whether another thread is in a call that is neither a query nor a wait. */
bool threads_are_busy(void);
