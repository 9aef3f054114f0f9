#include "triage/minimize.h"

#include "core/edit/isolate.h"
#include "core/edit/shrinking.h"
#include "db/findings.h"
#include "diagnosis/runs/checks.h"
#include "diagnosis/runs/trials.h"
#include "minimizer/measure/size.h"
#include "minimizer/minimizer.h"
#include "minimizer/oracle/faulting_part.h"
#include "minimizer/oracle/hardware.h"
#include "minimizer/oracle/repetition.h"
#include "minimizer/oracle/same_bug.h"
#include "runner/devices/shared_builds.h"

/* One call of triage_minimize(). */
struct task {
    const struct minimize_options *options;
    struct db *db;
    const struct testbed *testbed;
    const struct replay_table *replays;
    const struct diagnosis *diagnosis; /* of `start`; it may be empty */
    int64_t started;
    struct time_budget *budget;
    struct reduction reduction;

    /* The report, or where it goes on from a reproducer, that with its fault. It owns nothing. */
    struct report start;

    struct replay baseline;
    const struct replay_result *telling; /* the caller's, or the next */
    struct replay_result own_telling;
    uint64_t snapshot_number; /* of the launch that `snapshot` has the buffers for */
    struct replay_result snapshot;

    struct hardware_cut cut; /* where the testbed has a GPU, once that is needed */

    struct trace *outdated; /* a stored reproducer that must give way, however small; or NULL */
};

static void task_clear(struct task *task)
{
    reduction_clear(&task->reduction);
    replay_clear(&task->baseline);
    replay_result_clear(&task->own_telling);
    replay_result_clear(&task->snapshot);
    hardware_cut_clear(&task->cut);
    trace_free(task->outdated);
}

static double seconds_so_far(const struct task *task)
{
    return (double)(g_get_monotonic_time() - task->started) / G_USEC_PER_SEC;
}

/* ---- Seeing the fault, and finding the shortest way to it */

static bool may_be_one_launch(const struct trace *trace, const struct fault *fault)
{
    const struct call *call = trace_call(trace, fault->call_number);
    return call && call_has(call, EFFECT_LAUNCH) &&
           (fault->place == PLACE_KERNEL || fault->place == PLACE_COMPILER);
}

static void take_snapshot(struct task *task, const struct fault *fault)
{
    const struct trace *trace = task->start.trace;
    if (!launch_follows_writes(trace, fault->call_number))
        return;

    struct replay_options options = replay_options_for(&task->start);
    options.read_before = fault->call_number;

    replay_result_clear(&task->snapshot);
    task->snapshot = testbed_replay(task->testbed, TARGET_FRESH, trace, &options, 0);
    task->snapshot_number = fault->call_number;
}

/* Ctrl-C ends this replay, but a time limit does not: without it there would be no result. */
static void replay_start(struct task *task)
{
    const struct minimize_options *options = task->options;
    const struct device *device = &task->testbed->device;
    if (options->shown_in && !task->outdated &&
        strcmp(options->shown_in->device, device->name) == 0) {
        task->baseline = replay_copy(options->shown_in);
        task->telling = options->shown_by;
        return;
    }

    struct replay_options how = options_after(&task->start, task->diagnosis);
    how.cancel = options->stop;
    task->baseline = replay_on_device(&(struct replay_request){&task->start, .options = &how},
                                      device, &task->own_telling);
    task->telling = &task->own_telling;
}

/* A confirmation builds once and runs three times, and the result is then stored. */
static double seconds_to_confirm(const struct task *task)
{
    static const double least = 0.3;
    static const double shared_runs = 1.5;
    static const double cold_runs = 3;
    static const double most_for_hang = 4;
    static const double most_share = 0.6; /* a small result takes less than the original did */

    double runs = builds_are_shared() ? shared_runs : cold_runs;
    double seconds = task->telling->seconds;

    /* The first replay waits far longer for a hang than the later ones do. */
    if (task->start.fault.kind == FAULT_HANG)
        seconds = MIN(seconds, most_for_hang);
    return MIN(least + runs * seconds, most_share * task->options->time_limit);
}

static struct error *explain_miss(const struct task *task, const struct replay *replay)
{
    const struct report *report = &task->start;
    if (task->options->stop && *task->options->stop)
        return error_new(ERROR_FAILED, "stopped before report %s was replayed; nothing has changed",
                         report->id);

    if (report->fault.kind == FAULT_MISMATCH && replay->outcome == OUTCOME_PASSED)
        return error_new(ERROR_NOT_FOUND,
                         "cannot minimize report %s, as %s differs from no other device here; it "
                         "takes both devices that were compared",
                         report->id, replay->device);

    return error_new(replay->outcome == OUTCOME_ERROR ? ERROR_FAILED : ERROR_NOT_FOUND,
                     "cannot minimize report %s, as its fault does not show on %s (%s%s%s); see "
                     "`crashtool replay %s --all-devices`",
                     report->id, replay->device, outcome_names[replay->outcome],
                     replay->detail ? ": " : "", replay->detail ? replay->detail : "", report->id);
}

static struct trace *whole_trace(const struct task *task)
{
    struct trace *whole = trace_copy(task->start.trace);
    const struct placement *hit = replay_guard_hit(task->telling);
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
    take_snapshot(task, fault);
    if (takes_one &&
        find_contents_before_repetition(task->testbed, whole, number,
                                        replay_options_for(&task->start), &task->snapshot))
        task->snapshot_number = number;

    struct snapshot before = {task->snapshot.placements, task->snapshot.contents};
    struct trace *isolated =
        trace_of_launch(whole, number, task->snapshot_number == number ? &before : NULL);
    if (isolated && takes_one)
        trace_edit_call(isolated, trace_call_index(isolated, number))->repeats = 0;
    return isolated;
}

/* ---- Reducing and storing */

/* Code that has come compiled counts in the form that the search would take first. */
static uint64_t count_tokens_before(const struct trace *trace)
{
    const struct api_shrinking *api = api_shrinkings[trace_api(trace)];
    uint64_t own = trace_size(trace).of[MEASURE_TOKENS];
    uint64_t all = own;
    for (size_t i = 0; api->editable_forms && i < trace->calls.count; i++) {
        g_autoptr(GPtrArray) forms = api->editable_forms(trace, i);
        if (forms->len > 0 && call_value(trace->calls.items[i], MEANS_SOURCES)->list.count == 0)
            all += MAX(trace_size(forms->pdata[0]).of[MEASURE_TOKENS], own) - own;
    }
    return all;
}

static void measure_before(struct reduction *reduction, const struct trace *trace)
{
    struct size size = trace_size(trace);
    reduction->tokens_before = count_tokens_before(trace);
    reduction->calls_before = trace_count_calls(trace);
    reduction->data_before = size.of[MEASURE_DATA];
}

/* Takes over the confirmation and the fault. */
static void record_result(struct task *task, const struct trace *trace, struct replay confirmation,
                          struct fault fault)
{
    struct reduction *reduction = &task->reduction;
    struct size size = trace_size(trace);
    reduction->tokens_after = size.of[MEASURE_TOKENS];
    reduction->calls_after = trace_count_calls(trace);
    reduction->data_after = size.of[MEASURE_DATA];
    reduction->seconds += seconds_so_far(task);
    reduction->confirmation = confirmation;
    reduction->fault = fault;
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

static bool still_faults(const struct task *task, const struct trace *stored)
{
    struct replay_request request = {&task->start, stored, .runs = 1};
    SCOPED(replay) replay = replay_on_device(&request, &task->testbed->device, NULL);
    return replay.hits > 0;
}

/*
 * A smaller reproducer may have been stored under an older test, or for another device. Once the
 * search was stopped there is no judge, and only its fault is asked for.
 */
static struct error *question_stored(struct task *task, struct same_bug *bug)
{
    enum {
        TRIES = 3 /* so that a flaky one is not lost by chance */
    };
    if (!task->options->restart)
        return NULL;

    SCOPED(findings) stored = {0};
    TRY(db_load_findings(task->db, task->start.id, &stored));
    if (!stored.reproducer || !reduction_is_worse(&task->reduction, &stored.reduction))
        return NULL;

    for (int i = 0; i < TRIES; i++) {
        if (bug && bug->test.judge(bug->test.context, stored.reproducer, LEVEL_FRESH, 0) ==
                       CANDIDATE_SHOWN)
            return NULL;
        if (task->budget->stops_search && still_faults(task, stored.reproducer))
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
        .budget = task->budget,
        .listener = task->options->listener,
        .context = task->options->context,
    };

    SCOPED(minimized) result = {0};
    TRY(minimize(start, &job, &result));
    task->reduction.candidates += result.candidates;
    if (!result.trace || bug->confirmation.hits == 0)
        return NULL;

    record_result(task, result.trace, TAKE(bug->confirmation), TAKE(bug->confirmed_fault));
    task->reduction.finished = result.finished;
    task->reduction.likeness = g_steal_pointer(&result.fingerprint);
    *reproducer = g_steal_pointer(&result.trace);
    return question_stored(task, bug);
}

static struct same_bug *new_judge(const struct task *task)
{
    struct same_bug *bug =
        same_bug_new(task->testbed, &task->start, task->replays, &task->baseline, task->telling);
    bug->test.clues.element = task->diagnosis->element;
    return bug;
}

/*
 * Where the checker objects to the launch on the device's data, but not to the whole trace, an
 * earlier kernel gave other results there, as when it casts a NaN. The bug lies in that kernel.
 */
static bool bug_precedes_launch(const struct task *task, const struct same_bug *isolated,
                                const struct trace *whole)
{
    enum {
        PATIENCE = 3,        /* in seconds */
        MOST_WORK = 1 << 17, /* that the checker may get through in them */
    };
    size_t launches = 0;
    FOR_EACH (call, whole->calls)
        launches += call_has(*call, EFFECT_LAUNCH);
    if (isolated->view != VIEW_BAD_ACCESS || launches < 2 || trace_checker_work(whole) > MOST_WORK)
        return false;

    struct replay_options options = replay_options_for(&task->start);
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

/* The launch's faulting work-group, else all of it, if that shows the bug to the judge; or NULL. */
static struct trace *start_from_launch(const struct task *task, struct same_bug *bug,
                                       struct trace *isolated)
{
    bool is_same_launch = task->diagnosis->call_number == bug->report->fault.call_number;
    struct item_id item = is_same_launch ? task->diagnosis->item : (struct item_id){0};

    AUTO(trace) part = faulting_part(task->testbed, bug->report, isolated, item);
    if (part && same_bug_start_from(bug, part))
        return g_steal_pointer(&part);
    return same_bug_start_from(bug, isolated) ? trace_copy(isolated) : NULL;
}

static struct error *reduce_launch(struct task *task, struct trace *whole,
                                   struct trace **reproducer)
{
    AUTO(same_bug) bug = new_judge(task);
    AUTO(trace) isolated = isolated_launch(task, whole, &bug->report->fault);
    if (!isolated || !same_bug_keeps_misuse(bug, isolated))
        return NULL;

    AUTO(trace) start = start_from_launch(task, bug, isolated);
    if (start && bug_precedes_launch(task, bug, whole))
        TRY(reduce_with_earlier_kernels(task, whole, reproducer));
    return *reproducer || !start ? NULL : reduce_from(task, bug, start, reproducer);
}

/* The replay has shown the fault in the whole trace, even if a flaky one now hides. */
static struct error *reduce_whole(struct task *task, struct trace *whole, struct trace **reproducer)
{
    AUTO(same_bug) bug = new_judge(task);
    same_bug_start_from(bug, whole);
    if (task->budget->stops_search)
        return NULL;

    TRY(reduce_from(task, bug, whole, reproducer));
    return *reproducer || task->budget->stops_search ? NULL
                                                     : explain_miss(task, &bug->confirmation);
}

/* Where the search stopped before it had confirmed anything, the first replay has to do. */
static struct error *keep_whole(struct task *task, const struct trace *whole,
                                struct trace **reproducer)
{
    const struct fault *fault = &task->start.fault;
    *reproducer = trace_copy(whole);
    record_result(task, whole, replay_copy(&task->baseline),
                  fault_copy(fault_ends_replay(fault) ? &task->telling->fault : fault));
    return question_stored(task, NULL);
}

static struct error *search(struct task *task, struct trace **reproducer)
{
    time_budget_reserve(task->budget, seconds_to_confirm(task));
    AUTO(trace) whole = whole_trace(task);
    if (!task->budget->stops_search)
        TRY(reduce_launch(task, whole, reproducer));
    if (!*reproducer && !task->budget->stops_search)
        TRY(reduce_whole(task, whole, reproducer));
    return *reproducer ? NULL : keep_whole(task, whole, reproducer);
}

/* ---- With a GPU, which only confirms */

static struct error *cut_on_gpu(struct task *task)
{
    const struct minimize_options *options = task->options;
    const struct device *gpu = task->testbed->gpu;
    bool was_shown =
        options->shown_in && !task->outdated && strcmp(options->shown_in->device, gpu->name) == 0;
    task->cut = hardware_cut_of(&task->start, gpu, was_shown ? options->shown_in : NULL,
                                was_shown ? options->shown_by : NULL);
    return task->cut.trace ? NULL : explain_miss(task, &task->cut.confirmation);
}

static void keep_cut(struct task *task, struct trace **reproducer)
{
    replay_clear(&task->reduction.confirmation);
    fault_clear(&task->reduction.fault);
    g_clear_pointer(&task->reduction.likeness, g_free);
    record_result(task, task->cut.trace, replay_copy(&task->cut.confirmation),
                  fault_copy(&task->cut.fault));
    task->reduction.finished = true;

    trace_free(*reproducer);
    *reproducer = trace_copy(task->cut.trace);
}

/* The checker may lack only what comes before the launch, such as kernels that are binaries. */
static struct error *start_from_cut(struct task *task)
{
    TRY(cut_on_gpu(task));
    task->start.trace = task->cut.trace;
    task->start.fault = task->cut.fault;

    replay_clear(&task->baseline);
    replay_result_clear(&task->own_telling);
    replay_start(task);
    return NULL;
}

static struct error *reduce_for_gpu(struct task *task, struct trace **reproducer)
{
    if (task->baseline.hits == 0)
        TRY(start_from_cut(task));
    if (task->baseline.hits > 0)
        error_free(search(task, reproducer));

    SCOPED(replay) confirmation =
        *reproducer ? hardware_confirm(&task->start, *reproducer, task->testbed->gpu)
                    : (struct replay){0};
    if (confirmation.hits > 0) {
        replay_clear(&task->reduction.confirmation);
        task->reduction.confirmation = TAKE(confirmation);
        return NULL;
    }

    if (!task->cut.trace)
        TRY(cut_on_gpu(task));
    keep_cut(task, reproducer);
    return NULL;
}

/* ---- Together */

static struct error *reduce(struct task *task, struct trace **reproducer)
{
    announce_replay(task);
    replay_start(task);
    if (task->testbed->gpu)
        return reduce_for_gpu(task, reproducer);
    return task->baseline.hits > 0 ? search(task, reproducer) : explain_miss(task, &task->baseline);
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

    static const struct diagnosis none;
    int64_t started = g_get_monotonic_time();
    AUTO(time_budget) budget = time_budget_new(started, options->time_limit, options->stop);
    SCOPED(task) task = {
        .options = options,
        .db = db,
        .diagnosis = resumes ? &none : &findings->diagnosis,
        .started = started,
        .budget = budget,
        .start = *report,
    };
    measure_before(&task.reduction, report->trace);
    if (resumes) {
        task.start.trace = findings->reproducer;
        task.start.fault = findings->reduction.fault;
        task.outdated = trace_copy(findings->reproducer);
        task.reduction.candidates = findings->reduction.candidates;
        task.reduction.seconds = findings->reduction.seconds;
    }

    AUTO(shared_builds) builds = shared_builds_open(report);
    AUTO(testbed) testbed = NULL;
    const char *device =
        options->device || !resumes ? options->device : findings->reduction.confirmation.device;
    TRY(replay_check(report));
    TRY(testbed_new(report, device, options->jobs, &testbed));
    testbed->cancel = &budget->cancels_replays;
    task.testbed = testbed;
    task.replays = &findings->replays;

    AUTO(trace) reproducer = NULL;
    TRY(reduce(&task, &reproducer));
    return store(&task, reproducer, findings);
}
