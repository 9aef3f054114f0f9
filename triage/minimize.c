#include "triage/minimize.h"

#include "core/edit/isolate.h"
#include "db/findings.h"
#include "minimizer/measure/size.h"
#include "minimizer/minimizer.h"
#include "minimizer/oracle/repetition.h"
#include "minimizer/oracle/same_bug.h"

/* One call of triage_minimize(). */
struct task {
    const struct minimize_options *options;
    struct db *db;
    const struct testbed *testbed;
    const struct replay_table *replays;
    int64_t started;
    struct reduction reduction;

    /* The report, or where it goes on from a reproducer, that with its fault. It owns nothing. */
    struct report start;

    struct replay baseline;
    struct replay_result telling;
    uint64_t snapshot_number; /* of the launch that `snapshot` has the buffers for */
    struct replay_result snapshot;

    struct trace *outdated; /* a stored reproducer that must give way, however small; or NULL */
};

static void task_clear(struct task *task)
{
    reduction_clear(&task->reduction);
    replay_clear(&task->baseline);
    replay_result_clear(&task->telling);
    replay_result_clear(&task->snapshot);
    trace_free(task->outdated);
}

static double seconds_so_far(const struct task *task)
{
    return (double)(g_get_monotonic_time() - task->started) / G_USEC_PER_SEC;
}

/* ---- Seeing the fault, and finding the shortest way to it */

static struct replay_options stoppable_options(const struct task *task)
{
    struct replay_options options = replay_options_for(&task->start);
    options.cancel = task->options->stop;
    return options;
}

static bool may_be_one_launch(const struct trace *trace, const struct fault *fault)
{
    const struct call *call = trace_call(trace, fault->call_number);
    return call && call_has(call, EFFECT_LAUNCH) &&
           (fault->place == PLACE_KERNEL || fault->place == PLACE_COMPILER);
}

static void take_snapshot(struct task *task, const struct fault *fault, int thread_index)
{
    const struct trace *trace = task->start.trace;
    if (!may_be_one_launch(trace, fault) || task->snapshot_number == fault->call_number ||
        !launch_follows_writes(trace, fault->call_number))
        return;

    struct replay_options options = stoppable_options(task);
    options.read_before = fault->call_number;

    replay_result_clear(&task->snapshot);
    task->snapshot = testbed_replay(task->testbed, TARGET_FRESH, trace, &options, thread_index);
    task->snapshot_number = fault->call_number;
}

/* The report mostly names the right launch, so its buffers are read while the replay runs. */
static void replay_or_snapshot(void *context, int job, int thread_index)
{
    struct task *task = context;
    if (job == 0) {
        struct replay_options options = stoppable_options(task);
        struct replay_request request = {.report = &task->start, .options = &options};
        task->baseline = replay_on_device(&request, &task->testbed->device, &task->telling);
    } else if (!task->start.fault.earliest_call_number) {
        take_snapshot(task, &task->start.fault, thread_index);
    }
}

static struct error *explain_miss(const struct task *task, const struct replay *replay)
{
    const struct report *report = &task->start;
    if (task->options->stop && *task->options->stop)
        return error_new(ERROR_FAILED, "stopped before report %s was replayed; nothing has changed",
                         report->id);

    return error_new(replay->outcome == OUTCOME_ERROR ? ERROR_FAILED : ERROR_NOT_FOUND,
                     "cannot minimize report %s, as its fault does not show on %s (%s%s%s); see "
                     "`crashtool replay %s --all-devices`",
                     report->id, replay->device, outcome_names[replay->outcome],
                     replay->detail ? ": " : "", replay->detail ? replay->detail : "", report->id);
}

static struct trace *whole_trace(const struct task *task)
{
    struct trace *whole = trace_copy(task->start.trace);
    const struct placement *hit = replay_guard_hit(&task->telling);
    if (hit && trace_object(whole, hit->object))
        trace_object(whole, hit->object)->guarded = true;
    return whole;
}

/* NULL where the fault is not that of one launch. */
static struct trace *isolated_launch(struct task *task, const struct trace *whole,
                                     const struct fault *fault)
{
    if (!may_be_one_launch(whole, fault))
        return NULL;

    /* Looking for the repetition that hangs would wait out each try. */
    uint64_t number = fault->call_number;
    bool takes_one = fault->place == PLACE_KERNEL && fault->kind != FAULT_HANG;
    take_snapshot(task, fault, 0);
    if (takes_one && find_contents_before_repetition(task->testbed, whole, number,
                                                     stoppable_options(task), &task->snapshot))
        task->snapshot_number = number;

    struct snapshot before = {task->snapshot.placements, task->snapshot.contents};
    struct trace *isolated =
        trace_of_launch(whole, number, task->snapshot_number == number ? &before : NULL);
    if (isolated && takes_one)
        trace_edit_call(isolated, trace_call_index(isolated, number))->repeats = 0;
    return isolated;
}

/* ---- Reducing and storing */

static void measure_before(struct reduction *reduction, const struct trace *trace)
{
    struct size size = trace_size(trace);
    reduction->tokens_before = size.of[MEASURE_TOKENS];
    reduction->calls_before = trace_count_calls(trace);
    reduction->data_before = size.of[MEASURE_DATA];
}

static void record_result(struct task *task, struct same_bug *bug, struct minimized *result)
{
    struct reduction *reduction = &task->reduction;
    struct size size = trace_size(result->trace);
    reduction->tokens_after = size.of[MEASURE_TOKENS];
    reduction->calls_after = trace_count_calls(result->trace);
    reduction->data_after = size.of[MEASURE_DATA];
    reduction->seconds += seconds_so_far(task);
    reduction->finished = result->finished;
    reduction->confirmation = TAKE(bug->confirmation);
    reduction->fault = TAKE(bug->confirmed_fault);
    reduction->likeness = g_steal_pointer(&result->fingerprint);
}

static void announce_replay(const struct task *task)
{
    const struct minimize_options *options = task->options;
    struct size size = trace_size(task->start.trace);
    struct progress progress = {
        .step = "replaying",
        .is_milestone = true,
        .calls = trace_count_calls(task->start.trace),
        .tokens = size.of[MEASURE_TOKENS],
        .data = size.of[MEASURE_DATA],
    };
    if (options->listener)
        options->listener(&progress, options->context);
}

/* A smaller reproducer may have been stored under an older test, or for another device. */
static struct error *question_stored(struct task *task, struct same_bug *bug)
{
    enum {
        TRIES = 3 /* so that a flaky one is not lost by chance */
    };
    SCOPED(findings) stored = {0};
    TRY(db_load_findings(task->db, task->start.id, &stored));
    if (!task->options->restart || !stored.reproducer ||
        !reduction_is_worse(&task->reduction, &stored.reduction))
        return NULL;

    for (int i = 0; i < TRIES; i++) {
        if (same_bug_judge(bug, stored.reproducer, LEVEL_FRESH, 0) == CANDIDATE_SHOWN)
            return NULL;
    }
    task->outdated = g_steal_pointer(&stored.reproducer);
    return NULL;
}

/* Leaves `reproducer` alone where the real device does not show the result's fault. */
static struct error *reduce_from(struct task *task, struct same_bug *bug, const struct trace *start,
                                 struct trace **reproducer)
{
    struct minimizer_job job = {
        .test = &bug->test,
        .pool = task->testbed->pool,
        .started = task->started,
        .time_limit = task->options->time_limit,
        .stop = task->options->stop,
        .listener = task->options->listener,
        .context = task->options->context,
    };

    SCOPED(minimized) result = {0};
    TRY(minimize(start, &job, &result));
    task->reduction.candidates += result.candidates;
    if (bug->confirmation.hits == 0)
        return NULL;

    record_result(task, bug, &result);
    *reproducer = g_steal_pointer(&result.trace);
    return question_stored(task, bug);
}

static struct same_bug *new_judge(const struct task *task)
{
    return same_bug_new(task->testbed, &task->start, task->replays, &task->baseline,
                        &task->telling);
}

/*
 * Where the checker objects to the launch on the device's data, but not to the whole trace, an
 * earlier kernel gave other results there, as when it casts a NaN. The bug lies in that kernel.
 */
static bool bug_precedes_launch(const struct task *task, const struct same_bug *isolated,
                                const struct trace *whole)
{
    enum {
        PATIENCE = 3 /* in seconds */
    };
    size_t launches = 0;
    FOR_EACH (call, whole->calls)
        launches += call_has(*call, EFFECT_LAUNCH);
    if (isolated->view != VIEW_BAD_ACCESS || launches < 2)
        return false;

    struct replay_options options = stoppable_options(task);
    options.hang_timeout = PATIENCE;
    options.time_limit = 2 * PATIENCE;
    options.skip_stack = true;
    SCOPED(replay_result) checked =
        testbed_replay(task->testbed, TARGET_CHECKER, whole, &options, 0);
    return replay_is_clean(&checked);
}

static struct error *reduce_with_earlier_kernels(struct task *task, struct trace *whole,
                                                 struct trace **reproducer)
{
    AUTO(same_bug) bug = new_judge(task);
    return same_bug_start_from(bug, whole) ? reduce_from(task, bug, whole, reproducer) : NULL;
}

static struct error *reduce_launch(struct task *task, struct trace *whole,
                                   struct trace **reproducer)
{
    AUTO(same_bug) bug = new_judge(task);
    AUTO(trace) isolated = isolated_launch(task, whole, &bug->report->fault);
    if (!isolated || !same_bug_keeps_misuse(bug, isolated) || !same_bug_start_from(bug, isolated))
        return NULL;

    if (bug_precedes_launch(task, bug, whole))
        TRY(reduce_with_earlier_kernels(task, whole, reproducer));
    return *reproducer ? NULL : reduce_from(task, bug, isolated, reproducer);
}

static struct error *reduce(struct task *task, struct trace **reproducer)
{
    announce_replay(task);
    thread_pool_run(task->testbed->pool, 2, replay_or_snapshot, task);
    if (task->baseline.hits == 0)
        return explain_miss(task, &task->baseline);

    AUTO(trace) whole = whole_trace(task);
    TRY(reduce_launch(task, whole, reproducer));
    if (*reproducer)
        return NULL;

    /* The replay has shown the fault in the whole trace, even if a flaky one now hides. */
    AUTO(same_bug) bug = new_judge(task);
    same_bug_start_from(bug, whole);
    TRY(reduce_from(task, bug, whole, reproducer));
    return *reproducer ? NULL : explain_miss(task, &bug->confirmation);
}

/* Another process may have stored a better one meanwhile, and then that is the result. */
static struct error *store(struct task *task, const struct trace *reproducer,
                           struct findings *findings)
{
    SCOPED(findings) stored = {0};
    TRY(db_save_reproducer_over(task->db, task->start.id, reproducer, &task->reduction,
                                task->outdated));
    TRY(db_load_findings(task->db, task->start.id, &stored));
    if (task->options->was_outdone)
        *task->options->was_outdone = reduction_is_worse(&task->reduction, &stored.reduction);

    trace_free(findings->reproducer);
    reduction_clear(&findings->reduction);
    export_checks_clear(&findings->checks);
    findings->reproducer = g_steal_pointer(&stored.reproducer);
    findings->reduction = TAKE(stored.reduction);
    findings->checks = TAKE(stored.checks);
    return NULL;
}

struct error *triage_minimize(struct db *db, const struct report *report, struct findings *findings,
                              const struct minimize_options *options)
{
    bool resumes = findings->reproducer && !options->restart;
    if (resumes && findings->reduction.finished)
        return NULL;

    SCOPED(task) task = {
        .options = options, .db = db, .started = g_get_monotonic_time(), .start = *report};
    measure_before(&task.reduction, report->trace);
    if (resumes) {
        task.start.trace = findings->reproducer;
        task.start.fault = findings->reduction.fault;
        task.outdated = trace_copy(findings->reproducer);
        task.reduction.candidates = findings->reduction.candidates;
        task.reduction.seconds = findings->reduction.seconds;
    }

    AUTO(testbed) testbed = NULL;
    const char *device =
        options->device || !resumes ? options->device : findings->reduction.confirmation.device;
    TRY(replay_check(report));
    TRY(testbed_new(report, device, options->jobs, &testbed));
    task.testbed = testbed;
    task.replays = &findings->replays;

    AUTO(trace) reproducer = NULL;
    TRY(reduce(&task, &reproducer));
    return store(&task, reproducer, findings);
}
