/* Gives the planned launches to the checker, the most novel first, on all processors. */
#pragma once

#include "check/kernel_check.h"

/* `patience` is as in struct check_options. */
void check_samples(struct kernel_check *check, double patience);
