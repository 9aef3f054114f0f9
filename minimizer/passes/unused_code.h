/* Removes the declarations that nothing uses. Most edits leave some, and need no test for each. */
#pragma once

#include "core/trace/trace.h"
#include "source/clang/unit.h"

/*
 * The parsed unit's text without its unused functions, types and variables, or NULL where it has
 * none. The trace tells which are used from outside. The caller frees the text.
 */
char *without_unused_code(const struct unit *unit, const struct trace *trace);
