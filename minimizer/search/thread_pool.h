/*
 * Threads that work together and last from start to finish, as the helper processes that they start
 * end with them. Each is a numbered hand; hand 0 is the thread that made the crew.
 */
#pragma once

#include "core/base/scope.h"

struct crew;

/* `size` may be 0, for a hand on each core. */
struct crew *crew_new(int size);
void crew_free(struct crew *crew);
DEFINE_AUTO(crew)

int crew_size(const struct crew *crew);

/* Does the jobs 0 to `count` - 1, each on whichever hand is free, and returns after the last. */
typedef void crew_job(void *context, int job, int hand);
void crew_run(struct crew *crew, int count, crew_job *work, void *context);
