/* Makes a trace as small as it will go while the test that it is handed still sees the bug. */
#pragma once

#include "core/base/error.h"
#include "minimizer/search/job.h"

struct minimized {
    struct trace *trace;
    char *fingerprint; /* equal for traces that differ only in names */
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
