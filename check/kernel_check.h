/* What the steps that check one process's kernels share. */
#pragma once

#include "check/guards.h"
#include "check/result.h"

struct kernel_check {
    const struct report *run;
    const struct device_list *devices;
    const struct device *checker; /* or NULL */
    struct launch_plan *plan;
    const struct trace *skeleton;
    struct guard_run *guards;
    struct check_result *result;
};

/* Lists a violation that `trace` shows on that device, at a launch of the run's. */
void kernel_check_add(struct kernel_check *check, const struct trace *trace,
                      const struct call *launch, const struct fault *violation,
                      const struct device *device);

/* Lists what the checker finds in that work-item's group. True if a bad access is among it. */
bool kernel_check_group(struct kernel_check *check, const struct trace *alone,
                        const struct call *launch, const uint64_t *work_item);
