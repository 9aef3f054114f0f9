/* Cuts a trace down to one launch, and a launch down to some of its work-items. */
#pragma once

#include "runner/replay_once.h"

/* Whether anything before the call `number` may have changed what its buffers were made with. */
bool launch_follows_writes(const struct trace *trace, uint64_t number);

/*
 * The launch `number` with only the calls that it needs, on one thread, and a wait for it. Objects
 * and calls keep their numbers. Earlier kernels and transfers give way to the contents in `before`,
 * a replay with `read_before`, which may be NULL where the launch follows no writes.
 *
 * NULL where the call is no launch, or uses shared virtual memory that holds pointers.
 */
struct trace *trace_isolate_launch(const struct trace *trace, uint64_t number,
                                   const struct replay_result *before);

/* Each array has a number for each dimension. `local` may be NULL to leave that as it is. */
void launch_set_range(struct call *launch, const uint64_t *offset, const uint64_t *global,
                      const uint64_t *local);

/* Makes the launch run the one work-item with this global id. */
void launch_set_work_item(struct call *launch, const uint64_t *id);

/* Makes the launch run one group, of at most `side` work-items each way. */
void launch_keep_first_items(struct call *launch, uint64_t side);
