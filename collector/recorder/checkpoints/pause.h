/*
 * Keeps other threads out of calls that change objects, for the moment in which the recorder gives
 * a driver commands of its own. Else one of them might release an object that those name.
 */
#pragma once

#include "collector/recorder/journal/pending_record.h"

extern atomic_bool pause_is_on;
void pause_await_end(void);

/* Begins a call. The clock's step takes the lock, which orders the two flags for pause_others(). */
static inline void pause_enter(const struct pending_record *pending)
{
    _Atomic uint32_t *busy = &pending->thread->shared.busy;
    atomic_store_explicit(busy, *busy + 1, memory_order_relaxed);
    pending_begin(pending);
    if (pause_is_on)
        pause_await_end();
}

static inline void pause_leave(struct thread *thread)
{
    _Atomic uint32_t *busy = &thread->shared.busy;
    atomic_store_explicit(busy, *busy - 1, memory_order_release);
}

/* False, with nobody paused, where a thread is in such a call now or this one is in a callback. */
bool pause_others(void);

/* False once a thread has given up waiting. */
bool pause_holds(void);
void pause_end(void);
