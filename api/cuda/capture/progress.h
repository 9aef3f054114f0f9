/*
 * Lets the journal show how far each stream has got, by having the stream itself store a command's
 * number there. A fault stops the stream, so the first number that is missing bounds the launch.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool progress_is_possible(void);

/* Has the stream note that all its commands so far have ended, where it can. */
void progress_mark(uint64_t stream);

/* Before a context ends, and takes the device's way into the journal with it. */
void progress_stop(void);
