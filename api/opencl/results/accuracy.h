/* The accuracy that the OpenCL C specification asks of built-in functions, in its full profile. */
#pragma once

#include "source/text/api_results.h"

struct latitude accuracy_of(const char *function, struct precision precision);
struct precision accuracy_precision(const char *source, const char *options);

extern const char *const accuracy_relaxing_options[];
