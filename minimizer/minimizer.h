/* Makes a trace as small as it will go while the test that it is handed still sees the bug. */
#pragma once

#include <stdatomic.h>

#include "core/base/error.h"
#include "minimizer/oracle/bug_test.h"
#include "minimizer/search/progress.h"
#include "minimizer/search/thread_pool.h"

struct minimizer_job {
    const struct bug_test *test;
    struct crew *crew;
    bool trusted; /* so that its sources may be parsed outside the sandbox */

    int64_t started;             /* by g_get_monotonic_time() */
    double time_limit;           /* in seconds from then, or 0 */
    const atomic_bool *stop;     /* or NULL */
    progress_listener *listener; /* or NULL */
    void *context;
};

struct minimized {
    struct trace *trace;
    char *likeness; /* equal for traces that differ only in names */
    uint64_t candidates;
    bool finished;
};

void minimized_clear(struct minimized *minimized);

/*
 * `start` must show the bug. The test's `confirm` was last called on the result, and it said yes
 * unless the result is `start` itself.
 */
MUST_CHECK struct error *minimize(const struct trace *start, const struct minimizer_job *job,
                                  struct minimized *result);
