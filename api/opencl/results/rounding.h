/* Rewrites OpenCL C so that it rounds in other ways that the specification allows. */
#pragma once

#include "source/text/api_results.h"

char *rounding_made_exact(const char *source);
char *rounding_with_largest_errors(const char *source, struct precision precision, int sign);
