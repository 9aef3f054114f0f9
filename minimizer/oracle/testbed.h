/* The devices that a report is minimized on, with warm workers for each thread of the pool. */
#pragma once

#include "core/base/thread_pool.h"
#include "runner/replay.h"
#include "runner/source_target.h"

enum replay_target {
    TARGET_CHECKER,
    TARGET_WARM,
    TARGET_FRESH,
};

struct testbed {
    struct thread_pool *pool;
    struct device device;
    struct source_target *target; /* of `device` */
    struct device_list devices;
    const struct device
        *checker;       /* NULL where there is none, or it is `device` and shows no fault */
    struct device *gpu; /* that was chosen, where the checker is `device` in its place; else NULL */
    const atomic_bool *cancel; /* of every replay; or NULL */

    struct warm_worker **warm_workers;
    struct warm_worker **checker_workers;
};

/* `device` and `jobs` are as in struct minimize_options. */
MUST_CHECK struct error *testbed_new(const struct report *report, const char *device, int jobs,
                                     struct testbed **testbed);
void testbed_free(struct testbed *testbed);
DEFINE_AUTO(testbed)

/* A replay that cannot be made ends as ENDING_UNSUPPORTED, and so shows no bug. */
struct replay_result testbed_replay(const struct testbed *testbed, enum replay_target target,
                                    const struct trace *trace, const struct replay_options *options,
                                    int thread_index);
