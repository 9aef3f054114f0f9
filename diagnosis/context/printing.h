/* Gives a program a source that has been made to print values. */
#pragma once

#include "core/trace/trace.h"

/* Like program_set_source(), and its builds lose the options under which it could not print. */
void program_set_printing_source(struct trace *trace, uint32_t program, const char *text);
