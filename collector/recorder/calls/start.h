/* Starts recording in a process and in a thread, on the first call of each. */
#pragma once

#include "collector/recorder/journal/threads.h"

/* This process's journal, made if need be (which calls crash_start()); NULL where that fails. */
struct journal *recorder_journal(void);

struct thread *recorder_add_thread(void);

/* NULL where there is no journal or no room. */
static inline __attribute__((always_inline)) struct thread *recorder_thread(void)
{
    return this_thread ? this_thread : recorder_add_thread();
}
