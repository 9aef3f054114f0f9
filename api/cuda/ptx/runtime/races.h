/*
 * Finds two threads that use one byte of shared memory with nothing to order them. Two accesses
 * that are both atomic or volatile are no race, nor is a store of the value that is there.
 */
#pragma once

#include "api/cuda/ptx/runtime/running.h"

/* Before the access is made. */
void races_note_access(const struct thread_of_block *thread, uint64_t offset, unsigned size,
                       unsigned site);

/* All that the block has done comes before all that it will do. It is called at its end too. */
void races_order_block(void);

/* Likewise for some lanes of the warp that starts at the thread `first`. */
void races_order_lanes(unsigned first, uint32_t lanes);
