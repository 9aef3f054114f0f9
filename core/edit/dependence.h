/* What a trace's calls need of each other. */
#pragma once

#include "core/trace/trace.h"

/*
 * For each call, whether the call `number` cannot be made without it: itself, the makers of its
 * objects, their builds, and its kernel's arguments. The caller frees the array.
 */
bool *trace_needed_calls(const struct trace *trace, uint64_t number);

/* Likewise for all the calls that are marked in `needed`, which gets the further marks. */
void trace_mark_needed_calls(const struct trace *trace, bool *needed);

/*
 * A copy without the calls for which `keep` is false, and without those that depend on an object of
 * theirs; a lost event only leaves the wait lists.
 */
struct trace *trace_with_calls(const struct trace *trace, const bool *keep);

/* The index of the call that made the object, or the count of calls. */
size_t trace_maker_index(const struct trace *trace, uint32_t object);

bool trace_uses(const struct trace *trace, uint32_t object);
