/* The loops of a trace's sources, as far as their tokens show them. */
#pragma once

#include "core/trace/trace.h"

/*
 * A key for each loop: a digest of all that decides when it ends. That is its condition and step,
 * its jumps, the statements that change what those read, and the branches around such statements.
 * Other statements, braces and layout do not count, nor whether a constant has a name.
 */
struct string_list trace_loop_keys(const struct trace *trace);

/* Where the first loop with that key starts, or 0. */
int trace_loop_line(const struct trace *trace, const char *key);

/* A copy in which the loops with these keys give up after two thousand turns. */
struct trace *trace_with_loops_cut_short(const struct trace *trace, const struct string_list *keys);
