/* The work-groups of an isolated launch, and boxes of a few of them. */
#pragma once

#include "core/model/model.h"
#include "core/report/symptoms/violation.h"
#include "source/clang/device_macros.h"

struct launch_parts {
    struct trace *whole; /* with a size of group where the kernel left that open to no effect */
    struct model *model;
    struct launch launch;
    uint64_t items;
    uint64_t group_items;
    bool can_cut;
};

struct launch_parts launch_parts_of(const struct trace *alone, uint64_t number,
                                    struct source_target *target);
void launch_parts_clear(struct launch_parts *parts);

/* Some neighbouring groups. Where the launch cannot be cut, these give a part with no `width`. */
struct launch_part part_at_start(const struct launch_parts *parts);
struct launch_part part_in_middle(const struct launch_parts *parts);

/* Likewise, the group that has this work-item. */
struct launch_part part_with_item(const struct launch_parts *parts, const uint64_t *id);

/* How many work-items a launch has; it saturates. */
uint64_t launch_count_items(const struct launch *launch);
