/* Memory that a launch reaches by addresses, where kernels have one space of them for all of it. */
#pragma once

#include "core/edit/snapshot.h"
#include "core/model/device_memory.h"

/*
 * The allocations that the launch's arguments point into, its module's variables, and all that the
 * contents of those point into. `before` may be NULL.
 */
struct id_list launch_reached_memory(const struct trace *trace, const struct call *launch,
                                     const struct snapshot *before);

/* The contents, with each address that the replay had given to memory as the application's. */
GBytes *contents_as_recorded(const struct trace *trace, const struct snapshot *before,
                             GBytes *contents);
