/* The last word on a result: fresh processes on the real device, and on one where it passes. */
#include "minimizer/oracle/same_bug.h"
#include "runner/devices/shared_builds.h"

enum {
    STEADY_RUNS = 3,
    BUILT_HANG_SECONDS = 1,
    RETRY_RUNS = 6,
    FLAKY_RUNS = 10,
    FLAKY_HITS = 2, /* of those, at least */
};

static const struct replay *earlier_replay(const struct same_bug *bug, const struct device *device)
{
    FOR_EACH (row, bug->replays->rows) {
        if (g_strcmp0(row->device, device->name) == 0)
            return row;
    }
    return NULL;
}

static bool could_be_reference_device(const struct same_bug *bug, const struct device *device)
{
    const struct replay *earlier = earlier_replay(bug, device);
    return !device->problem && !device_is_checker(device) && !bug->testbed->gpu &&
           !device_has_driver(device, &bug->testbed->device.info) &&
           (!earlier || earlier->outcome == OUTCOME_PASSED);
}

/* That a program which is shown to be wrong passes somewhere is luck, and not worth keeping. */
static void seek_reference_device(struct same_bug *bug)
{
    bool is_wrong = bug->view == VIEW_BAD_ACCESS || misuse_has_stale_objects(&bug->misuse) ||
                    !fault_ends_replay(&bug->report->fault);
    if (bug->has_sought_reference_device || is_wrong)
        return;

    bug->has_sought_reference_device = true;
    FOR_EACH (device, bug->testbed->devices.devices) {
        if (!bug->reference_device && could_be_reference_device(bug, device) &&
            same_bug_passes_on(bug, device, bug->original))
            bug->reference_device = device;
    }
}

struct confirmation {
    struct same_bug *bug;
    const struct trace *trace;
    struct replay_result results[FLAKY_RUNS];
    int runs_before; /* those of the pool */

    bool passes_on_reference_device;
};

static void replay_run(void *context, int run, int thread_index)
{
    struct confirmation *confirmation = context;
    struct same_bug *bug = confirmation->bug;
    struct replay_options options = bug->fresh_options;

    /* Most of the patience is for building, which the first run has done. */
    if (options.expects_hang && confirmation->runs_before > 0 && run > 0)
        options.final_hang_timeout = MIN(options.hang_timeout, BUILT_HANG_SECONDS);
    confirmation->results[run] =
        testbed_replay(bug->testbed, TARGET_FRESH, confirmation->trace, &options, thread_index);
}

/* Job 0 is the reference device's. */
static void replay_job(void *context, int job, int thread_index)
{
    struct confirmation *confirmation = context;
    struct same_bug *bug = confirmation->bug;
    if (job > 0) {
        replay_run(confirmation, confirmation->runs_before + job - 1, thread_index);
        return;
    }

    seek_reference_device(bug);
    confirmation->passes_on_reference_device =
        !bug->reference_device ||
        same_bug_passes_on(bug, bug->reference_device, confirmation->trace);
}

static void count_run(struct same_bug *bug, const struct trace *trace,
                      const struct replay_result *result)
{
    struct replay *row = &bug->confirmation;
    bool is_hit = same_bug_is_fault(bug, trace, result);
    row->runs++;
    row->hits += is_hit;
    if (row->outcome == OUTCOME_REPRODUCED)
        return;

    g_clear_pointer(&row->detail, g_free);
    row->outcome = replay_outcome(bug->report, trace, result, &row->detail);
    if (row->outcome == OUTCOME_REPRODUCED && !is_hit)
        row->outcome = OUTCOME_DIFFERENT;

    fault_clear(&bug->confirmed_fault);
    bug->confirmed_fault =
        fault_copy(fault_ends_replay(&bug->report->fault) ? &result->fault : &bug->report->fault);
}

/* Fills the confirmation, and tells whether the trace passes on the reference device. */
static bool replay_fresh(struct same_bug *bug, const struct trace *trace, int runs)
{
    struct confirmation confirmation = {.bug = bug, .trace = trace};

    /* The others then find the program built. */
    if (builds_are_shared())
        replay_run(&confirmation, confirmation.runs_before++, 0);
    thread_pool_run(bug->testbed->pool, 1 + runs - confirmation.runs_before, replay_job,
                    &confirmation);

    replay_clear(&bug->confirmation);
    bug->confirmation = replay_row_for(&bug->testbed->device);
    for (int run = 0; run < runs; run++) {
        count_run(bug, trace, &confirmation.results[run]);
        replay_result_clear(&confirmation.results[run]);
    }
    return confirmation.passes_on_reference_device;
}

static bool is_confirmed(struct same_bug *bug, const struct trace *trace)
{
    bool is_steady = bug->trials == 1;
    return replay_fresh(bug, trace, is_steady ? STEADY_RUNS : FLAKY_RUNS) &&
           bug->confirmation.hits >= (is_steady ? STEADY_RUNS : FLAKY_HITS);
}

/* Where a result is flaky, so may the original be, though it faulted in its first few runs. */
static bool should_retry_original(const struct same_bug *bug)
{
    const struct replay *row = &bug->confirmation;
    return bug->trials == 1 && !bug->has_retried_original && row->hits > 0 && row->hits < row->runs;
}

static void retry_original(struct same_bug *bug)
{
    bug->has_retried_original = true;
    replay_fresh(bug, bug->original, RETRY_RUNS);
    bug->trials = trials_for(MAX(bug->confirmation.hits, 1), bug->confirmation.runs);
}

/* The checker tries those of a bad access in any case, but for a hang it only stands in. */
static bool lost_dependency_unnoticed(const struct same_bug *bug, const struct trace *trace)
{
    bool were_all_tried = bug->test.level != LEVEL_STAND_IN ||
                          (bug->view == VIEW_BAD_ACCESS && bug->has_lost_dependency);
    return !were_all_tried && !same_bug_keeps_dependencies(bug, trace, LEVEL_WARM, 0);
}

static bool confirm(struct same_bug *bug, const struct trace *trace)
{
    if (lost_dependency_unnoticed(bug, trace)) {
        bug->has_lost_dependency = true;
        return false;
    }

    if (is_confirmed(bug, trace))
        return true;
    if (!should_retry_original(bug))
        return false;

    retry_original(bug);
    return bug->trials > 1 && is_confirmed(bug, trace);
}

/* What is known of a confirmed trace gives way only to that of another. */
bool same_bug_confirm(void *context, const struct trace *trace)
{
    struct same_bug *bug = context;
    SCOPED(replay) earlier = TAKE(bug->confirmation);
    SCOPED(fault) earlier_fault = TAKE(bug->confirmed_fault);

    bool is_kept = confirm(bug, trace);
    if (!is_kept && bug->has_confirmed) {
        replay_clear(&bug->confirmation);
        fault_clear(&bug->confirmed_fault);
        bug->confirmation = TAKE(earlier);
        bug->confirmed_fault = TAKE(earlier_fault);
    }
    bug->has_confirmed |= is_kept;
    return is_kept;
}
