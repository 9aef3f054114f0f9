/*
 * `crashtool run`: the parent of a recorded program. It sees what no signal handler can: a hang,
 * and a death in which none ran.
 */
#pragma once

#include "collector/supervisor/supervision.h"
#include "core/base/error.h"

enum {
    /* As timeout(1) has it. */
    EXIT_STATUS_HANG = 124
};

/*
 * Runs the command to its end, passing on the signals that we are sent, and gives its wait status.
 * A command that is not found or cannot be run ends with 127 or 126, as in a shell.
 */
MUST_CHECK struct error *supervise(const struct supervision *supervision, int *status);

/* Dies of the same signal as a process with that wait status, or returns its exit status. */
int end_like(int status);
