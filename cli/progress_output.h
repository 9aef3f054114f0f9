/* A reduction's progress on standard error, and Ctrl-C as a request to stop it. */
#pragma once

#include <stdatomic.h>

#include "minimizer/progress.h"

/* A progress_listener: one line that changes on a terminal, else a line now and then. */
void print_progress(const struct progress *progress, void *unused);

/* Clears that line from a terminal. */
void end_progress(void);

/* The flag that the next SIGINT or SIGTERM sets. The one after it ends the process as usual. */
const atomic_bool *stop_on_interrupt(void);
