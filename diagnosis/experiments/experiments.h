/* Changes that a maintainer would ask for, tried on the device that shows the fault. */
#pragma once

#include "diagnosis/context/context.h"

/* Adds the next experiment that applies and that `diagnosis` lacks. False where none is left. */
bool run_next_experiment(struct diagnosis_context *context, struct diagnosis *diagnosis);
