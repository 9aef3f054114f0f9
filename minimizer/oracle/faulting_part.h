/*
 * Cuts an isolated launch to the work-group that faults before anything else is tried, as every
 * candidate would pay for the others.
 */
#pragma once

#include "core/report/findings.h"
#include "minimizer/oracle/testbed.h"

/*
 * The trace with only the group of `item` in the launch at fault. Where the kernel asks for its
 * group's number or the range's size, it is given those of the whole launch. If `item` is unknown,
 * it is searched for, unless the checker gets through the whole range quickly.
 *
 * NULL where nothing is cut. The result has yet to be shown to fault.
 */
struct trace *faulting_part(const struct testbed *testbed, const struct report *report,
                            const struct trace *isolated, struct item_id item);
