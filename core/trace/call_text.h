/* Calls and objects as text for people. The caller frees each string. */
#pragma once

#include "core/trace/trace.h"

/* "mem7". */
char *object_text(const struct trace *trace, uint32_t object);

char *untyped_bytes_text(const struct value *value);

char *call_argument_text(const struct trace *trace, const struct call *call, int position);

/* As in C, with the names of objects and constants, and then " = " and its result or error. */
char *call_text(const struct trace *trace, const struct call *call);

/* Gives a value in the type of the kernel's parameter `index`, or NULL where it cannot. */
struct argument_types {
    char *(*text)(const void *context, size_t index, const struct value *value);
    const void *context;
};

/* Like call_text(), with `types` for the values that it gives a kernel. */
char *call_text_with_types(const struct trace *trace, const struct call *call,
                           const struct argument_types *types);

/* The code's name and then its number in brackets, or "error -30". */
char *status_text(int status);
