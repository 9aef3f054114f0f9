/*
 * Cuts a source in one step to one access and what its address is computed from, or to one loop.
 * Uses are followed by name, so a slice may be wrong; like any candidate, it counts only if it
 * shows the bug.
 */
#pragma once

#include "minimizer/oracle/bug_test.h"
#include "minimizer/passes/parsed_trace.h"

/*
 * Candidates for the accesses on that line of the unit, or for the loop of a hang, the smallest
 * first. Some may read the clues' element at a constant index. The array frees its traces.
 */
GPtrArray *slices_for_line(const struct parsed_trace *parsed, const struct unit *unit, int line,
                           const struct clues *clues);
