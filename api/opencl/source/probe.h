/* A trace by which a driver's own compiler answers a question. See source/text/language.h. */
#pragma once

#include "core/trace/trace.h"

struct trace *opencl_string_probe(const char *prelude, const char *expression, const char *options,
                                  size_t size);
