/* Looks into another process at its fault: its threads' backtraces, its modules, what it hit. */
#pragma once

#include <sys/types.h>

#include "core/journal/thread_snapshot.h"
#include "core/report/report.h"
#include "stack/symbols.h"
#include "stack/threads.h"

struct inspection_request {
    /* Not traced by the caller; its threads are stopped meanwhile. 0 for one that has died. */
    pid_t process;
    const struct core_file
        *core; /* of one that has died, or NULL; it needs `symbols` and `stopped` */
    /* What the faulting thread saved; it waits in its signal handler. NULL for a hang. */
    const struct thread_snapshot *snapshot;
    pid_t first_thread;      /* for a hang: goes first unless another runs a kernel; or 0 */
    struct symbols *symbols; /* where the caller has them already; or NULL */
    const char *python;      /* tracebacks as Python's faulthandler writes them; or NULL */
    /* Where the caller has stopped the threads itself, to keep them so for longer; or NULL. */
    const struct stopped_threads *stopped;
    bool one_thread; /* with a snapshot: stop and unwind no other */
    enum symbol_detail detail;
};

/*
 * Adds to the report's `threads` and `modules`, and to its `notes` what could not be seen. From a
 * snapshot with a signal it sets the fault's kind, signal, code, address, access, instruction and,
 * for an abort, message. It cannot fail: a process that is gone or closed to us gives less.
 */
void inspect_process(const struct inspection_request *request, struct report *report);
