/*
 * The one lock over all that the recorder keeps.
 *
 * Most programs make their calls from one thread. So a thread that has taken the lock many times in
 * a row is favoured: it takes it with plain stores, and whoever ends the favour pays for the fence
 * that those lack, with membarrier().
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Marks a variable that goes back to zero when a forked child starts a journal of its own. */
#define PER_JOURNAL __attribute__((section("per_journal")))
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

/* One thread's. It outlasts the thread, as others look at it. */
struct favour {
    atomic_bool is_in_force;
    atomic_bool is_inside; /* the thread holds the lock by it, or is about to see whether it may */
};

struct lock_holder {
    struct favour *favour; /* NULL unless the thread has one, as far as it knows */
    int depth;
};

extern PER_THREAD struct lock_holder lock_holder;

/* Counts each LOCK_SCOPE. */
extern uint64_t lock_uses;

/* When a journal starts. */
void lock_allow_favours(void);

/* In a forked child. */
void lock_forget(void);

/* For the functions below. */
void lock_take_shared(void);
void lock_give_shared(void);

static inline bool lock_take_by_favour(struct favour *favour)
{
    atomic_store_explicit(&favour->is_inside, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    return atomic_load_explicit(&favour->is_in_force, memory_order_acquire);
}

static inline int lock_take(bool is_routine)
{
    if (lock_holder.depth++ == 0 &&
        __builtin_expect(!lock_holder.favour || !lock_take_by_favour(lock_holder.favour), false))
        lock_take_shared();
    lock_uses += !is_routine;
    return 0;
}

static inline void lock_give(const int *scope)
{
    (void)scope;
    if (--lock_holder.depth > 0)
        return;

    if (__builtin_expect(lock_holder.favour != NULL, true))
        atomic_store_explicit(&lock_holder.favour->is_inside, false, memory_order_release);
    else
        lock_give_shared();
}

#define SCOPED_LOCK __attribute__((cleanup(lock_give), unused)) int locked

/* Holds the lock until the end of the scope. A thread may take it again. */
#define LOCK_SCOPE SCOPED_LOCK = lock_take(false)

/*
 * The same, for steps that leave all objects and their memory as they were. So what was found out
 * about those holds for as long as `lock_uses` stays the same.
 */
#define ROUTINE_LOCK_SCOPE SCOPED_LOCK = lock_take(true)
