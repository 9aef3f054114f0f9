/* Catching faults inside the application: the hooks that the rest of the recorder calls. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/journal/crash.h"

struct crash_journal {
    struct journal_crash *crash;
    int descriptor;   /* of the journal's file, which the handler is given */
    const void *base; /* its mapping, copied to a new file if the descriptor was closed */
    size_t size;
};

/* Installs the signal handlers. Call it when the journal exists, and for a new one after a fork. */
void crash_start(const struct crash_journal *journal);

/* In a forked child, which no longer has its parent's journal. */
void crash_stop(void);

/* On a thread's first call: gives it a stack on which to handle an overflow of its own. */
void crash_enter_thread(void);

/*
 * Around calls in which a driver may start threads or take over signals: those that find platforms
 * or devices, make contexts or queues, or build. They cost tens of microseconds.
 */
void crash_before_setup(void);
void crash_after_setup(void);

/*
 * After a failed call's result is in the journal, if its handles were live, a launch was accepted
 * before it and the application has failed no user event. `waited` is as in
 * api/opencl/table/device_fault.h. The first device fault is reported, and the application goes on.
 */
void crash_check_status(int status, bool waited);

/* What a driver told a context's error callback; the last text goes into a device fault. */
void crash_note_device_message(const char *message);
