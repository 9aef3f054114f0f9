/* Cuts a trace down to one launch. */
#pragma once

#include "core/edit/snapshot.h"
#include "core/model/model.h"

/* Whether anything before the call `number` may have changed what its buffers were made with. */
bool launch_follows_writes(const struct trace *trace, uint64_t number);

/* Has the buffer or image made with these contents. False where its maker takes none. */
bool trace_set_first_contents(struct trace *trace, const struct contents *contents);

/* For one launch, to which a queue's settings are nothing: its export then runs on the checker. */
void trace_use_plain_queues(struct trace *trace);

/* Has the sub-buffer made as a buffer of its own, with no contents. `model` is of a like trace. */
void trace_detach_sub_buffer(struct trace *trace, const struct model *model, uint32_t object);

/*
 * The launch `number` with only the calls that it needs, on one thread, and a wait for it. Objects
 * and calls keep their numbers. Earlier kernels and transfers give way to the contents in `before`,
 * which may be NULL where the launch follows no writes.
 *
 * NULL where the call is no launch, or uses shared virtual memory that holds pointers which only
 * one process has.
 */
struct trace *trace_of_launch(const struct trace *trace, uint64_t number,
                              const struct snapshot *before);
