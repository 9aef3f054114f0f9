/*
 * Checks a run on a checker that can stand in for a device: all its launches, in one replay. Past a
 * kernel that the checker cannot run, a real device gives the distinct launches their inputs.
 */
#pragma once

#include "check/plan.h"
#include "check/result.h"
#include "runner/devices/devices.h"

struct whole_check {
    const struct report *run;
    const struct device *checker;
    const struct device *real; /* or NULL */
    const struct launch_plan *plan;
    double patience; /* or 0 */
    struct check_result *result;
};

void check_whole(const struct whole_check *check);
