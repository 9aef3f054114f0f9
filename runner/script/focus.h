/* Narrows a replay: to the calls that belong with one call, and to a part of a launch. */
#pragma once

#include "core/edit/operations.h"
#include "core/report/symptoms/violation.h"

/*
 * The calls of that call's context, and of any that it touches: a flag for each of the trace's
 * calls, which the caller frees. NULL where all belong.
 */
bool *focus_calls(const struct trace *trace, uint64_t call_number);

/* The launch's range, or the part's box where that lies within. True for the latter. */
bool focus_range(const struct launch *launch, const struct launch_part *part, struct range *range);

/* Cuts the trace's last launch to the box, whose work-items see the ids and sizes of the whole. */
void focus_part(struct trace *trace, const struct launch_part *part);
