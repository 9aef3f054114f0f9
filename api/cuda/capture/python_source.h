/*
 * Asks the Python library that is loading a module what it was compiled from. That works with the
 * library's cache cold or warm, and whether it compiles through NVRTC or by running nvcc.
 */
#pragma once

#include "source/includes/pack.h"

/* Appends the source, the options and the PTX, each with its NUL; or nothing. */
void python_source_find(const void *caller, struct pack *found);
