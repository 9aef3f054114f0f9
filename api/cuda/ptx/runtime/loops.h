/* Ends a launch in which a thread takes too many turns, and tells of the loop that it is in. */
#pragma once

#include "api/cuda/ptx/runtime/running.h"

/* How many a thread of the launch may take unwatched. */
uint64_t loops_free_turns(const struct running_launch *launch);

/* As struct services describes it. */
void loops_note_turn(struct thread_of_block *thread, unsigned site);
