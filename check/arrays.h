/*
 * Finds the overruns of fixed arrays that only some data leads to, and so no sample shows. A real
 * driver runs the whole launch with those indexes watched, and the checker then runs one group.
 */
#pragma once

#include "check/kernel_check.h"

void check_arrays(struct kernel_check *check);
