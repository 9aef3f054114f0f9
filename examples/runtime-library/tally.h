/* A tiny runtime library that does its work with OpenCL. Its users need to know nothing of that. */
#pragma once

#include <stddef.h>

/* Counts how often each value occurs. Returns 0, or an OpenCL error code. */
int tally(const int *values, size_t count, int *bins, size_t bin_count);
