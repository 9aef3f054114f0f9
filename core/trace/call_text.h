/* Calls and objects as text for people. The caller frees each string. */
#pragma once

#include "core/trace/trace.h"

/* "mem7". */
char *object_text(const struct trace *trace, uint32_t object);

char *untyped_bytes_text(const struct value *value);

char *call_argument_text(const struct trace *trace, const struct call *call, int position);

/* As in C, with the names of objects and constants, and then " = " and its result or error. */
char *call_text(const struct trace *trace, const struct call *call);

/* Likewise, with `bound`, unless that is NULL, for the value that it gives a kernel. */
char *call_text_binding(const struct trace *trace, const struct call *call, const char *bound);

/* The code's name and then its number in brackets, or "error -30". */
char *status_text(int status);
