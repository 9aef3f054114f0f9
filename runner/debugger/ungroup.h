/*
 * PoCL shows a debugger each variable as an array over the work-group, unless the group is one
 * work-item. A kernel that never asks about its group computes the same in groups of one.
 */
#pragma once

#include "core/trace/trace.h"

/* Whether the kernel, or a function or macro that it uses, could tell how large its group is. */
bool kernel_uses_group(const char *source, const char *name);

/* A copy in which each launch of a kernel that cannot tell has a local size of 1. */
struct trace *trace_ungroup(const struct trace *trace);
