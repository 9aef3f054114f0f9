/* Catching faults inside the application: the hooks that the rest of the recorder calls. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "collector/recorder/crash/watched.h"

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

/* Once the failed call is in the journal. The first is reported, and the application goes on. */
void crash_report_device_fault(int status);

/* Has a report made of the calls so far. False where the process has had its fault. */
bool crash_report_request(const char *reason);

/* What a driver told a context's error callback; the last text goes into a device fault. */
void crash_note_device_message(const char *message);

/* What a driver prints, one thread at a time. It may tell that an abort is a device's fault. */
void crash_note_driver_output(const char *text);
void crash_forget_driver_output(void);
