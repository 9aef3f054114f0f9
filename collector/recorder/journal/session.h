/* The journal of this process, its settings, and the one lock over all that the recorder keeps. */
#pragma once

#include <stdatomic.h>

#include "core/journal/journal.h"

/* Marks a variable that goes back to zero when a forked child starts a journal of its own. */
#define PER_JOURNAL __attribute__((section("per_journal")))
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

enum {
    KIB = 1 << 10,
    MIB = 1 << 20,
};

struct session {
    struct journal *_Atomic journal;
    size_t budget;
    bool exact;
    bool is_whole;  /* all calls are wanted, while there is room */
    bool has_focus; /* on one kernel, whose inputs must not give way to later ones */
    bool no_data;
    bool counts_work; /* for a hang watcher */
};

extern struct session session;

/* Reads the settings and makes a journal, which is not yet the session's. NULL where that fails. */
struct journal *session_make_journal(bool is_forked);

/* In a forked child. */
void session_forget(void);

static inline uint64_t session_offset(const void *inside)
{
    return (const char *)inside - (const char *)session.journal;
}

static inline void *session_at(uint64_t offset)
{
    return offset ? (char *)session.journal + offset : NULL;
}

/* The journal's descriptor, or -1 where it cannot be written through. */
int session_file(void);

/* Nanoseconds since the journal was made. */
uint64_t session_time(void);

extern atomic_bool session_locked;
extern PER_THREAD int session_lock_depth;
void session_await_lock(void);

static inline int session_lock(void)
{
    if (session_lock_depth++ == 0 &&
        atomic_exchange_explicit(&session_locked, true, memory_order_acquire))
        session_await_lock();
    return 0;
}

static inline void session_unlock(const int *scope)
{
    (void)scope;
    if (--session_lock_depth == 0)
        atomic_store_explicit(&session_locked, false, memory_order_release);
}

/* Holds the lock until the end of the scope. A thread may take it again. */
#define LOCK_SCOPE __attribute__((cleanup(session_unlock), unused)) int locked = session_lock()
