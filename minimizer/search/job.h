/* What one reduction is given. */
#pragma once

#include "core/base/thread_pool.h"
#include "minimizer/oracle/bug_test.h"
#include "minimizer/search/progress.h"
#include "minimizer/search/time_budget.h"

struct minimizer_job {
    const struct bug_test *test;
    struct thread_pool *pool;

    int64_t started; /* by g_get_monotonic_time() */
    struct time_budget *budget;
    progress_listener *listener; /* or NULL */
    void *context;
};
