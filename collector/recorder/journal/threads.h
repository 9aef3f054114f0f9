/* What the recorder keeps for each thread that makes calls. */
#pragma once

#include "collector/recorder/journal/session.h"

/* Where a thread stands. A callback gets a fresh one, on top of the call that it interrupts. */
struct nesting {
    const void *wrapper; /* the frame of the wrapper that is running, or NULL */
    uint32_t stage_floor;
    uint32_t callback;
};

/* A whole record in a log, which later calls may repeat. See repeats.h. */
struct original {
    const struct journal_record *record;
    uint64_t number; /* among those of all epochs, from 1 */
};

/* Where a call last came from. See sites.h. */
struct site_memo {
    const void *frame; /* the wrapper's, or NULL */
    const struct known_site *known;
};

/* A small kernel argument as the thread last set it. See bindings.h. */
struct argument_memo {
    uint64_t kernel;
    uint64_t value;
    uint64_t generation;
    uint32_t index;
    bool has_value; /* local memory has only a size */
    size_t size;
    struct journal_record *number_setter; /* its saved call, unless the value is a handle */
    struct original original;
    struct site_memo site;
};

/* A launch whose memory is noted as in use on its queue. See queues.h. */
struct noted_launch {
    uint64_t handle; /* of the queue */
    uint64_t kernel;
    uint64_t lock_uses;
    struct live_object *queue;
};

/* A function past its first launches, where arguments come with each. */
struct settled_function {
    uint64_t function;
    uint64_t stream;
    uint64_t generation;
    const void *layout;
    bool is_portable;
};

/* About the thread's last launches of the functions that share it. */
struct launch_memo {
    struct original original;
    struct site_memo site;
    struct noted_launch noted;
    struct settled_function settled;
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

/*
 * The same for a wrapper that has a quicker way for the usual case: the thread has made calls, is
 * in none and in no callback, and the process neither exits nor has had a fault. Else NULL.
 */
static inline __attribute__((always_inline)) struct thread *thread_enter_as_usual(void)
{
    struct thread *thread = this_thread;
    if (__builtin_expect(!thread, false))
        return NULL;

    const struct journal_crash *crash = &session.journal->crash;
    if (__builtin_expect(((uint64_t)thread->nesting.wrapper | thread->nesting.callback |
                          crash->state | crash->exiting) != 0,
                         false))
        return NULL;

    thread->nesting.wrapper = __builtin_frame_address(0);
    return thread;
}

static inline struct launch_memo *thread_launch_memo(struct thread *thread, uint64_t function)
{
    return &thread->launches[(function * HASH_FACTOR >> 32) % LAUNCH_MEMOS];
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
