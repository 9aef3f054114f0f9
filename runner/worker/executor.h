/* Runs the script's steps, on as many threads as the trace had and inside its callbacks. */
#pragma once

#include "runner/worker/api_worker.h"

/* Before the driver is loaded: a trace's exit then outlasts the driver's own destructors. */
void executor_prepare_exit(void);

__attribute__((noreturn)) void executor_run(const struct driver *driver);

/* Runs the steps that a callback's user data names. */
void executor_run_callback(void *user_data);
