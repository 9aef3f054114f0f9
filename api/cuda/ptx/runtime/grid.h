/* Runs a launch to its end. */
#pragma once

#include "api/cuda/ptx/runtime/running.h"

/*
 * Given its kernel, its parameters, the module's variables and the sizes. It sets the status.
 * A backtrace through a function named ptx_run_… counts as a kernel's.
 */
void ptx_run_grid(struct running_launch *launch);
