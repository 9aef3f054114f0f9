/*
 * Finds the work-items of a launch that fault, by halving its range on a real device with guard
 * pages. The kernel still sees the ids and sizes of the whole launch.
 */
#pragma once

#include "diagnosis/context/context.h"
#include "runner/replay_once.h"

struct part {
    struct trace *trace; /* the launch alone, on that part of its range; NULL where none is made */
    bool faults;         /* else the fault was lost, and `trace` has the whole range */
    bool needs_group;    /* its work-items work together, so a work-group is not split */
    uint64_t first[MAX_DIMENSIONS]; /* the global id of its first work-item */
};

/* For the launch at fault. It stops when no more than `most_items` work-items are left. */
struct part narrow_launch(struct diagnosis_context *context, uint64_t most_items);
void part_clear(struct part *part);

/* Goes on from a work-group that faults to the first of its work-items that does so by itself. */
struct part narrow_within_group(struct diagnosis_context *context, const struct part *group);

/* Likewise down to the work-item after which a snapshot of the memory `output` passes the test. */
typedef bool output_test(const struct replay_result *result, const void *sought);
struct part narrow_to_writer(struct diagnosis_context *context, uint32_t output, output_test *test,
                             const void *sought);

/* Whether the work-items of the launch at fault work together, as at a barrier. */
bool launch_needs_group(const struct diagnosis_context *context);

/*
 * Cuts `isolated`, which has the launch at fault, to one work-item or its work-group, `steps` of
 * them from `work_item`, which it moves there. A launch that cannot be split stays whole, and
 * takes no steps. NULL for steps that cannot be taken.
 */
struct trace *trace_with_work_item(const struct diagnosis_context *context,
                                   const struct trace *isolated, uint64_t *work_item,
                                   const int64_t *steps);

/* A replay that holds every memory object's contents before the call, or NULL. */
const struct replay_result *contents_before(struct diagnosis_context *context,
                                            const struct call *call);

/* Likewise for a changed trace, which `remark` tells from any other. */
const struct replay_result *contents_before_in(struct diagnosis_context *context,
                                               const struct trace *trace, const char *remark,
                                               const struct call *call);

/*
 * Whether the launch at fault, alone, faults in its own work-groups, and runs to its end where each
 * work-item is a group by itself but sees the same ids. The optimizer has the same code both times.
 */
bool fault_needs_groups(struct diagnosis_context *context);
