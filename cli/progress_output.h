/* A reduction's progress on standard error. */
#pragma once

#include "minimizer/search/progress.h"

/* A progress_listener: one line that changes on a terminal, else a line now and then. */
void print_progress(const struct progress *progress, void *unused);

/* Clears that line from a terminal. */
void end_progress(void);

/* A step_listener: a line for each step. */
void print_step(const char *step);
