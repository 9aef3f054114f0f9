/*
 * Replays a whole trace on a real driver with guard pages after, and then before, each buffer. On
 * the way it reads the inputs of the planned launches.
 */
#pragma once

#include "check/plan.h"
#include "runner/replay_once.h"

/* A kernel's fault in such a replay. */
struct guard_fault {
    const struct call *launch;
    struct fault violation; /* a bad access, which has no `object` where it met no guard */
    bool is_explained;
};

struct guard_run {
    const struct report *report;
    const struct device *device;
    struct warm_worker *worker; /* for a stranger's trace, which gets none of the user's caches */
    struct launch_plan *plan;   /* gains the launches that fault */
    struct coverage *coverage;

    LIST_OF(struct guard_fault) faults;
    /* Buffers that were overrun get room instead of guards, so that the replay can go on. */
    GHashTable *roomy;
};

void guard_run_clear(struct guard_run *run);

/* One replay with guards. One that cannot be made ends as ENDING_UNSUPPORTED. */
struct replay_result guard_run_replay(struct guard_run *run, const struct trace *trace,
                                      struct replay_options options);

/* `report`, `device`, `plan` and `coverage` must be set. */
void guard_run_whole(struct guard_run *run);

/* Whether the whole run's guards missed the ends of some of the launch's buffers. */
bool guard_run_missed(const struct guard_run *run, const struct call *launch);

/* Runs a trace of that launch alone, and adds its fault if it has one. */
void guard_run_alone(struct guard_run *run, const struct trace *alone, const struct call *launch);

/* Marks the faults that are like a violation which has been listed for that launch. */
void guard_run_note_explained(struct guard_run *run, const struct call *launch,
                              const struct violation *violation);
