/* Chooses the launches to compare: all of them, unless copying their memory would take too long. */
#pragma once

#include "core/model/model.h"

/* A copy on one thread, in which a launch that repeats has a call for each of its first times. */
struct trace *trace_for_comparing(const struct trace *trace);

struct planned_launch {
    const struct call *call;
    bool starts_batch;
};

struct comparison_plan {
    struct planned_launch *items;
    size_t count;
};

struct comparison_plan comparison_plan_for(const struct model *model);
void comparison_plan_clear(struct comparison_plan *plan);

/* Whether it is a launch that the driver accepted, and that can write to memory. */
bool launch_has_results(const struct model *model, const struct call *call);
