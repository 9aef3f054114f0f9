/* Gives an isolated launch the shared virtual memory that earlier work had left for it. */
#pragma once

#include "core/edit/snapshot.h"
#include "core/trace/trace.h"

/*
 * Adds to `isolated` a copy into each of its allocations, from the contents in `before`. The copies
 * take the numbers of calls that only `whole` has. False where that cannot stand for the earlier
 * work, as when the memory holds pointers, which are good in one process only.
 */
bool trace_fill_shared_memory(struct trace *isolated, const struct trace *whole,
                              const struct call *launch, const struct snapshot *before);

/* Whether any aligned word is an address that the replay had given to memory. */
bool contents_hold_pointers(const struct snapshot *before, GBytes *contents);
