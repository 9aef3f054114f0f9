/*
 * A few threads that unpack uploads for all connections. They bound the memory that uploads take
 * together, and theirs stays warm, where that of hundreds of connections' threads would not.
 */
#pragma once

#include "core/base/error.h"

/* The caller frees the pool, once nobody is in unpackers_run(). */
GThreadPool *unpackers_new(void);

/* Waits its turn, and gives the work's result. */
typedef struct error *unpacking(void *context);
MUST_CHECK struct error *unpackers_run(GThreadPool *unpackers, unpacking *work, void *context);
