/* The caches in which libraries keep binaries, also from runs that were not recorded. */
#pragma once

#include "collector/handler/reader/reading.h"
#include "source/includes/pack.h"

/* Appends the source that a cache shows the binary to be made from. False where none does. */
bool library_cache_source(const struct reading *reading, struct slice binary, struct pack *source);

/* A sentence on how to have the application build from source. The caller frees it. */
char *library_cache_advice(const struct reading *reading);
