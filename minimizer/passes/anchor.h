/*
 * A compiler drops a read whose value goes unused, so a bad read would hold on to all the code that
 * carries its value to some output. Read through a volatile pointer, it stands alone.
 */
#pragma once

#include "minimizer/oracle/bug_test.h"
#include "minimizer/passes/parsed_trace.h"

/* The trace with every pointer into the misread buffer volatile; NULL if there is none. */
struct trace *anchor_read(const struct parsed_trace *parsed, const struct clues *clues);

bool declares_volatile(const struct unit *unit, const struct node *declaration);
