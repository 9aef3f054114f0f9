/*
 * Gives a process that loads CUDA's driver an empty library of that name, which is linked to the
 * recorder and then to the driver. So the recorder's functions are found first, and all others too.
 */
#pragma once

#include <stdbool.h>

/* Whether the dynamic linker seeks the driver, by name or by one of the paths that it tries. */
bool cuda_audit_knows(const char *name);

/* What it is to load instead. */
char *cuda_audit_search(const char *name, const char *recorder);
