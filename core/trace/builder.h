/* Writes a trace call by call, for one that no application made. */
#pragma once

#include "core/trace/trace.h"

/*
 * Appends a call that has succeeded, and takes over its first arguments; the rest are null. A call
 * that returns an object gets a new one. The trace owns the call, which may still be changed.
 */
#define TRACE_APPEND(trace, name, ...)                                                             \
    trace_append(trace, CALL_##name, (struct value[]){__VA_ARGS__},                                \
                 sizeof((struct value[]){__VA_ARGS__}) / sizeof(struct value))

struct call *trace_append(struct trace *trace, call_id id, const struct value *arguments,
                          size_t count);

/* A list that takes over its one item. */
struct value value_list_of(struct value item);

/* The bytes of a handle, as a kernel's argument. */
struct value value_handle_argument(uint32_t object);
