/* Cuts a launch down to some of its work-items. Each change gives false where the API refuses it.
 */
#pragma once

#include "core/edit/operations.h"

/* False for a call that is no launch, or whose range is implied or malformed. */
bool launch_get_range(const struct call *launch, struct range *range);

bool launch_set_range(struct call *launch, const struct range *range);

/* Makes the launch run the one work-item with this global id. */
bool launch_set_work_item(struct call *launch, const uint64_t *id);

/* Makes the launch run one group, of at most `side` work-items each way. */
bool launch_keep_first_items(struct call *launch, uint64_t side);

/* Makes each work-item a group by itself. False too where each is one already. */
bool launch_set_group_of_one(struct call *launch);

/* Whether its range can be set, and is made of whole groups. */
bool launch_can_split(const struct launch *launch);

/* Has the kernels of `program` see the ids and sizes of this launch, whatever range they run on. */
void trace_keep_range_ids(struct trace *trace, const struct launch *launch, uint32_t program);

/* Gives that launch, in a copy of the trace that it is from, another range. */
void trace_set_range(struct trace *trace, const struct launch *launch, const struct range *range);

/* The work-group that holds that work-item; the work-item alone where the driver chooses groups. */
struct range launch_group_around(const struct launch *launch, const uint64_t *work_item);

/*
 * Halves a range of whole groups until no more than `most_items` work-items are left. Where the
 * first half does not fault, the second is taken to. True if what is left does.
 */
typedef bool range_test(void *context, const struct range *range);
bool range_halve(struct range *range, int dimensions, uint64_t most_items, range_test *faults,
                 void *context);
