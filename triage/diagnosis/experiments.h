/* Changes that a maintainer would ask for, tried on the device that shows the fault. */
#pragma once

#include "triage/diagnosis/inquiry.h"

/* Adds the next experiment that applies and that `diagnosis` lacks. False where none is left. */
bool run_next_experiment(struct inquiry *inquiry, struct diagnosis *diagnosis);
