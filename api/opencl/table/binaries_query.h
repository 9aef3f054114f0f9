/*
 * clGetProgramInfo(CL_PROGRAM_BINARIES) is the one query that reads its `value`: an array of
 * pointers, one for each device. A trace has its entries in the `bytes` of that VALUE_OUTPUT, and
 * a bit in its `number` for each that pointed to accessible memory.
 */
#pragma once

#include "core/trace/call.h"

/* What a replay or an export gives for an entry that was accessible. */
#define BINARY_ROOM (16 << 20)

/*
 * The entries as a VALUE_LIST of VALUE_OUTPUT, VALUE_NULL and VALUE_WILD; for any other value, or
 * one from a trace that lacks them, VALUE_NULL. The caller clears it.
 */
struct value binaries_query_entries(const struct value *answer);
