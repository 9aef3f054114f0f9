/*
 * A few threads that unpack uploads for all connections. They bound the memory that uploads take
 * together, and theirs stays warm, where that of hundreds of connections' threads would not.
 */
#pragma once

#include "core/base/error.h"

struct unpackers;

struct unpackers *unpackers_new(void);

/* Nobody may still be in unpackers_run(). */
void unpackers_free(struct unpackers *unpackers);

/* Waits its turn, and gives the work's result. */
typedef struct error *unpacking(void *context);
MUST_CHECK struct error *unpackers_run(struct unpackers *unpackers, unpacking *work, void *context);
