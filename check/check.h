/*
 * Finds mistakes in a run that need not have failed. The calls are read for misuses; all of them
 * are replayed with guard pages; and the checker runs some work-groups of each distinct launch.
 */
#pragma once

#include "check/result.h"
#include "diagnosis/context/request.h"

struct check_options {
    double patience; /* seconds of a processor for each run on the checker; 0 for a default */
    step_listener *listener;
};

/* Adds to `result`, which may hold that of other processes. */
MUST_CHECK struct error *check_run(const struct report *run, const struct check_options *options,
                                   struct check_result *result);
