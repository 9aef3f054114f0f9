/* What a trace's calls need of each other, and changes that keep a trace whole. */
#pragma once

#include "core/trace/trace.h"

bool call_makes_buffer(const struct call *call);
bool call_sets_argument(const struct call *call);

/* These give a VALUE_NULL where the call has none. */
const struct value *call_upload(const struct call *call); /* the host's data for the device */
const struct value *call_scalar(const struct call *call); /* a kernel argument that is no object */

/* The argument of that name, which the call must have. */
struct value *call_edit_argument(struct call *call, const char *name);

/* Gives the call's upload these contents, less their trailing zeros. NULL stands for zeros. */
void call_set_upload(struct call *call, GBytes *contents);
void call_zero_scalar(struct call *call);

/*
 * For each call, whether the call `number` cannot be made without it: itself, the makers of its
 * objects, their builds, and its kernel's arguments. The caller frees the array.
 */
bool *trace_needed_calls(const struct trace *trace, uint64_t number);

/*
 * A copy without the calls for which `keep` is false, and without those that depend on an object of
 * theirs; a lost event only leaves the wait lists.
 */
struct trace *trace_with_calls(const struct trace *trace, const bool *keep);

/* Moves every call outside a callback to the first thread. */
void trace_use_one_thread(struct trace *trace);

/* Makes the trace end by waiting for the command, so that it is done before the process is. */
void trace_add_finish(struct trace *trace, const struct call *command);

/* The index of the call that made the object, or the count of calls. */
size_t trace_maker_index(const struct trace *trace, uint32_t object);

bool trace_uses(const struct trace *trace, uint32_t object);

/* Gives the buffer that the call at `index` makes another size, cutting its contents to fit. */
void trace_resize_buffer(struct trace *trace, size_t index, uint64_t size);
