/*
 * Runs chosen work-groups of one launch on the checker, with all its checks: the first and the last
 * group, then two neighbours in the middle, or all groups where that is cheap.
 */
#pragma once

#include "diagnosis/checker/violations.h"
#include "runner/replay_once.h"

/* It keeps warm workers, and serves one thread. The device must outlive it. */
struct launch_checker *launch_checker_new(const struct device *checker, bool trusted);
void launch_checker_free(struct launch_checker *checker);
DEFINE_AUTO(launch_checker)

/* The seconds of a processor after which a run is given up. */
void launch_checker_set_patience(struct launch_checker *checker, double seconds);

struct launch_verdict {
    struct fault_list violations;
    struct trace *trace;     /* in which they show, under replay_options_for() of each */
    uint64_t items;          /* of the launch */
    bool has_uninitialized;  /* values, even if only as the effect of another violation */
    uint64_t items_checked;  /* 0 where the checker did not get through any group */
    bool was_too_slow;       /* so that a run was given up */
    struct string_list gaps; /* "races, as its buffers are too large for the checker" */
    double seconds;          /* of a processor */
    double further_seconds;  /* of those, for more than the first and the last group */
    double whole_seconds;    /* that all work-items would take, by estimate */
};

void launch_verdict_clear(struct launch_verdict *verdict);

/*
 * `alone` has no launch but `number`, as trace_of_launch() gives it. A buffer that it makes without
 * contents counts as uninitialized. All groups are run if they seem to take under `spare_seconds`,
 * and only the first and the last if those alone take longer.
 */
struct launch_verdict check_launch(struct launch_checker *checker, const struct trace *alone,
                                   uint64_t number, double spare_seconds);

/* Likewise, for the accesses of the one group that has this work-item. */
struct launch_verdict check_work_group(struct launch_checker *checker, const struct trace *alone,
                                       uint64_t number, const uint64_t *work_item);
