/* Runs the threads of a block in turn, each on a stack of its own, until it has to wait. */
#pragma once

#include "api/cuda/ptx/runtime/running.h"

/* The same for every launch, with their stacks. NULL where there is no memory. */
struct running_thread *scheduler_threads(void);

/*
 * Returns once all have ended, or the launch has. After each round of turns it calls `after_round`,
 * which makes ready those that need wait no longer, or sets the launch's status.
 */
void scheduler_run_block(struct running_launch *launch,
                         void (*after_round)(struct running_launch *));

/* Returns when the thread is ready again. */
void scheduler_pause(struct running_thread *thread, enum thread_state state);

__attribute__((noreturn)) void scheduler_end_thread(struct running_thread *thread);
__attribute__((noreturn)) void scheduler_end_launch(struct running_thread *thread, int status);
