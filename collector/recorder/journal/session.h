/* The journal of this process, and its settings. */
#pragma once

#include <stdatomic.h>

#include "collector/recorder/journal/lock.h"
#include "core/journal/journal.h"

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

/* Under the lock, which spares it an atomic operation. Gives the tick at which a call begins. */
static inline uint64_t session_tick(void)
{
    _Atomic uint64_t *clock = &session.journal->clock;
    uint64_t now = atomic_load_explicit(clock, memory_order_relaxed);
    atomic_store_explicit(clock, now + 2, memory_order_relaxed);
    return now + 1;
}
