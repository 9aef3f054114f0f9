/* Runs the stage's steps, on as many threads as the trace had and inside its callbacks. */
#pragma once

#include <stdint.h>

#include "core/trace/table.h"
#include "runner/worker/driver.h"

/* Before the driver is loaded: a trace's exit then outlasts the driver's own destructors. */
void performance_prepare_exit(void);

__attribute__((noreturn)) void performance_run(const struct driver *driver);

/* The address of a function of that signature, which runs the steps that its user data names. */
uint64_t performance_callback(enum api_callback signature);
