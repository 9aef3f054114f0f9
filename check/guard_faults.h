/* Finds the work-item and the line of each fault at a guard page that no sample has shown. */
#pragma once

#include "check/kernel_check.h"

void explain_guard_faults(struct kernel_check *check);
