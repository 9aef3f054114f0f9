/* What one reduction is given. */
#pragma once

#include <stdatomic.h>

#include "core/base/thread_pool.h"
#include "minimizer/oracle/bug_test.h"
#include "minimizer/search/progress.h"

struct minimizer_job {
    const struct bug_test *test;
    struct thread_pool *pool;

    int64_t started;             /* by g_get_monotonic_time() */
    double time_limit;           /* in seconds from then, or 0 */
    const atomic_bool *stop;     /* or NULL */
    progress_listener *listener; /* or NULL */
    void *context;
};
