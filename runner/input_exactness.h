/* Follows inexact and missing bytes through a trace's memory, to the work that they reach. */
#pragma once

#include "core/trace.h"

/*
 * The worst exactness of what the launches numbered `first` to `last` were given: their arguments,
 * and the memory that those name, as uploads, copies and earlier launches left it.
 */
enum exactness launch_input_exactness(const struct trace *trace, uint64_t first, uint64_t last);

/* The worst exactness of the call's own arguments. */
enum exactness call_exactness(const struct call *call);
