/* A planned launch as a trace by itself, on the inputs that it had. */
#pragma once

#include "check/plan.h"

/* The calls that any planned launch needs, from which each is quickly cut. */
struct trace *plan_skeleton(const struct launch_plan *plan);

/*
 * Sub-buffers become buffers of their own, so that their ends count, unless they overlap another
 * argument. Buffers that nothing had written get no contents. NULL where the inputs were not read.
 */
struct trace *launch_alone(const struct launch_plan *plan, const struct trace *skeleton,
                           const struct planned_launch *launch);

bool is_sub_buffer(const struct model *model, uint32_t object);
