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
 * `start` must show the bug. The result is the last trace that the test confirmed. Where there was
 * none it is `start`, on which `confirm` was last called; or NULL, if the time ran out first.
 */
MUST_CHECK struct error *minimize(const struct trace *start, const struct minimizer_job *job,
                                  struct minimized *minimized);
