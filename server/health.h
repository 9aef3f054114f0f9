/*
 * Whether submissions can be stored. After one has failed, or while the disk is all but full, the
 * answer comes from writing as a submission would.
 */
#pragma once

#include <stdatomic.h>

#include "db/pool.h"

/* All zero to begin with. */
struct health {
    atomic_uint_fast64_t failed_size; /* what a trial must write; 0 where none is needed */
    GMutex trial;
    gint64 next_trial;
};

/* Of a submission of that many bytes. */
void health_note_failure(struct health *health, uint64_t size);

bool health_is_good(struct health *health, struct db_pool *connections);
