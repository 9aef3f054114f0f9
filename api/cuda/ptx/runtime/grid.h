/* Runs a launch to its end. */
#pragma once

#include "api/cuda/ptx/runtime/running.h"

/* Given its kernel, its parameters, the module's variables and the sizes. It sets the status. */
void grid_run(struct running_launch *launch);
