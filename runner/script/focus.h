/* Finds the calls that belong with one call: those of its context, and of any that it touches. */
#pragma once

#include "core/trace/trace.h"

/* A flag for each of the trace's calls, which the caller frees; NULL where all belong. */
bool *focus_calls(const struct trace *trace, uint64_t call_number);
