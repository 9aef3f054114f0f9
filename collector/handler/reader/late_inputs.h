/*
 * Where a launch that may be at fault works on data that was lost on its way, a CPU device still
 * has that data at the fault. It is read there, and uploaded just before the launch.
 */
#pragma once

#include "collector/handler/reader/reading.h"

/* After the window is found and the regions are placed. `stack` is the faulting thread's. */
void late_inputs_add(struct reading *reading, const struct stack *stack);
