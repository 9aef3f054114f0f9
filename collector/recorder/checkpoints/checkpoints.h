/*
 * Keeps a long run within the budget, and its trace short, by starting a new epoch now and then
 * and dropping old ones. This decides when; cut.h does it.
 */
#pragma once

#include <stdint.h>

/*
 * Before the application's own command on this queue, so that its next wait covers what the
 * recorder enqueues there.
 */
void checkpoints_tend(uint64_t queue);

/* Before any other call: it only keeps the journal from filling up. */
void checkpoints_make_room(void);

/* Starts the trace anew with the memory that `is_input`, and whatever else is small. */
void checkpoints_take_inputs(void);
