/*
 * Threads that work together and last from start to finish, as the helper processes that they start
 * end with them. Each has an index; 0 is the thread that made the pool.
 */
#pragma once

#include "core/base/scope.h"

struct thread_pool;

/* `size` may be 0, for a thread on each core. */
struct thread_pool *thread_pool_new(int size);
void thread_pool_free(struct thread_pool *pool);
DEFINE_AUTO(thread_pool)

int thread_pool_size(const struct thread_pool *pool);

/* Does the jobs 0 to `count` - 1, each on whichever thread is free, and returns after the last. */
typedef void thread_pool_job(void *context, int job, int thread_index);
void thread_pool_run(struct thread_pool *pool, int count, thread_pool_job *work, void *context);
