/* Compares and merges listings of one thread, and picks the thread that faulted. */
#pragma once

#include "import/crash.h"

bool frames_agree(const struct frame *a, const struct frame *b);

/* Whether the two may be the same thread at the same place. */
bool threads_agree(const struct thread *a, const struct thread *b);

/* Moves into `thread` what only `other` has, and clears that. */
void thread_absorb(struct thread *thread, struct thread *other);
void thread_clear(struct thread *thread);

/* Drops the threads that have no frames, and puts the faulting one first. */
void threads_put_in_order(struct crash *crash);
