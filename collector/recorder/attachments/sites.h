/* Numbers the places from which the application makes calls. 0 stands for an unknown one. */
#pragma once

#include "collector/recorder/journal/threads.h"

struct known_frame {
    uint64_t address;
    size_t place; /* in words above the wrapper's frame */
};

struct known_site {
    const struct known_site *next;
    size_t depth; /* of the wrapper's frame, from the top of its thread's stack */
    uint16_t number;
    uint16_t count;
    struct known_frame frames[JOURNAL_SITE_DEPTH];
};

/* By the native stack above the running wrapper. `caller` is the wrapper's return address. */
uint16_t sites_native(const struct thread *thread, const void *caller);

/* The same, and it fills the memo. */
uint16_t sites_native_anew(const struct thread *thread, const void *caller, struct site_memo *memo);

/* Other frames' words may be uninitialised, or another thread's to write. */
__attribute__((no_sanitize("address", "thread"))) static inline bool
site_is_on_stack(const struct known_site *known, const void *frame)
{
    for (const struct known_frame *at = known->frames; at < known->frames + known->count; at++) {
        if (((const uint64_t *)frame)[at->place] != at->address)
            return false;
    }
    return true;
}

/* The same, for a call that is likely to come from where the memo's last did. */
static inline uint16_t sites_native_again(const struct thread *thread, const void *caller,
                                          struct site_memo *memo)
{
    if (memo->frame == thread->nesting.wrapper && site_is_on_stack(memo->known, memo->frame))
        return memo->known->number;
    return sites_native_anew(thread, caller, memo);
}

/* For the function below. The flag is set once the process is known to have no Python. */
extern atomic_bool sites_lack_python;
uint16_t sites_ask_python(void);

/* By the Python stack, where this thread is running Python. */
static inline uint16_t sites_python(void)
{
    return atomic_load_explicit(&sites_lack_python, memory_order_relaxed) ? 0 : sites_ask_python();
}

/* Whether that reads the frames itself, and makes no objects. */
bool sites_python_is_quick(void);

/* Under the lock. NULL where the journal has no room for another. */
struct journal_site *sites_add(uint16_t *number);
