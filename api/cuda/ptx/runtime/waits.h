/* Barriers and exchanges, as struct services describes them. A thread that has ended is not
 * awaited. */
#pragma once

#include "api/cuda/ptx/runtime/running.h"

void waits_yield(struct thread_of_block *thread);
unsigned waits_barrier(struct thread_of_block *thread, unsigned number, unsigned *count, int vote,
                       enum barrier_kind kind, unsigned site);
uint32_t waits_exchange(struct thread_of_block *thread, uint32_t lanes, uint64_t value,
                        unsigned site);
uint32_t waits_active_lanes(struct thread_of_block *thread, unsigned site);

/* For the scheduler. */
void waits_after_round(struct running_launch *launch);
