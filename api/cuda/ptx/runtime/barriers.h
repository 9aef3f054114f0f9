/*
 * Finds barriers that only some threads of a block reach. A thread that has ended holds up no GPU,
 * and kernels rely on that, so it counts only if it went round the barrier to work that follows it.
 */
#pragma once

#include "api/cuda/ptx/runtime/running.h"

#define DIVERGENCE_TEXT "Barrier error detected. Divergent thread(s) in block"

void barriers_note_access(struct thread_of_block *thread, unsigned site);

/* While the threads still wait at it. */
void barriers_note_opening(struct running_launch *launch, unsigned number);

void barriers_end_block(const struct running_launch *launch);
