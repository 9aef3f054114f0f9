/* Makes a report of a difference: the launch alone, with its inputs and the results to expect. */
#pragma once

#include "compare/difference.h"

/* `differences` has one for each party, of which at least one is true. NULL where none can be made.
 */
struct report *mismatch_report_new(struct batch *batch, const struct compared_launch *launch,
                                   const struct argument_numbers *numbers,
                                   const struct difference *differences);
