/*
 * Keeps track of the failed call that the application has not got past. A program that tries
 * formats or sizes goes on to work that succeeds; one that gives up only asks, waits and releases.
 */
#pragma once

#include "collector/recorder/journal/session.h"

/* The effects of the calls that would show the program to have gone on; 0 with no such failure. */
extern _Atomic unsigned failure_ends_with;

/* After a call has failed, outside the lock. */
void failure_note(const struct journal_record *record);

void failure_end(void);

static inline void failure_note_success(unsigned effects)
{
    if (atomic_load_explicit(&failure_ends_with, memory_order_relaxed) & effects)
        failure_end();
}
