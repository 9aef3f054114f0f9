/*
 * Finds the work-items of a launch that fault, by halving its range on a real device with guard
 * pages. The kernel still sees the ids and sizes of the whole launch.
 */
#pragma once

#include "runner/play.h"
#include "triage/diagnosis/inquiry.h"

struct part {
    struct trace *trace; /* the launch alone, on that part of its range; NULL where none is made */
    bool faults;         /* else the fault was lost, and `trace` has the whole range */
    bool needs_group;    /* its work-items work together, so a work-group is not split */
    uint64_t first[MAX_DIMENSIONS]; /* the global id of its first work-item */
};

/* For the launch at fault. It stops when no more than `most_items` work-items are left. */
struct part narrow_launch(struct inquiry *inquiry, uint64_t most_items);
void part_clear(struct part *part);

/* A play that holds every memory object's contents before the launch at fault, or NULL. */
const struct play_result *contents_before_launch(struct inquiry *inquiry);
