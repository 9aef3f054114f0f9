/* Tests whether a race has a barrier between its sides, which fences only other memory. */
#pragma once

#include "diagnosis/checker/retrial.h"

/*
 * Marks such races. One whose read comes first is a false alarm: that work-item has its value when
 * it reaches the barrier, as kernels that work in place rely on.
 */
void test_fences(const struct retrial *retrial, struct checker_finding_list *findings);
