/* Calls and objects as text for people. The caller frees each string. */
#pragma once

#include "core/trace/trace.h"

/* "mem7". */
char *object_text(const struct trace *trace, uint32_t object);

char *call_argument_text(const struct trace *trace, const struct call *call, int position);

/* "clCreateBuffer(context3, CL_MEM_READ_WRITE, 4096, NULL) = mem7". */
char *call_text(const struct trace *trace, const struct call *call);

/* "CL_INVALID_VALUE (-30)". */
char *status_text(int status);
