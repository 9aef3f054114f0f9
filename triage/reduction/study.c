/* Learns from the original what a candidate must keep, and how to see that most cheaply. */
#include <math.h>

#include "minimizer/size.h"
#include "triage/reduction/same_bug.h"

enum {
    MOST_TRIALS = 6,
    /* In seconds, for a trace that the checker has not seen yet. It spins where others deadlock. */
    KERNEL_PATIENCE = 10,
    CALL_PATIENCE = 2,
    GLIMPSE = 1,

    SLOWDOWN = 3,                  /* against a passing run, past which a play is taken to hang */
    STRICT_MEMORY_LIMIT = 1 << 20, /* the checker's shadows take many times the buffers' room */
};

static const double tolerated_miss = 0.1; /* the chance of dropping a good, flaky candidate */
static const double least_patience = 0.15;

static const char *const strict_checks[] = {"OCLGRIND_UNINITIALIZED=1", "OCLGRIND_DATA_RACES=1",
                                            NULL};

/* On a processor the worker's watch counts only the time that a play got to run. */
static double working_seconds(const struct device *device, const struct play_result *result)
{
    return device_is_processor(device) ? MIN(result->seconds, result->cpu_seconds)
                                       : result->seconds;
}

static double patience_after(double passing_seconds)
{
    return least_patience + SLOWDOWN * passing_seconds;
}

/* ---- The checker's view */

static enum checker_view view_of(const struct same_bug *bug, const struct trace *trace,
                                 const struct play_result *checked, struct flagged_access *access)
{
    const struct fault *fault = &bug->report->fault;
    if (play_is_clean(checked))
        return VIEW_VALID_PROGRAM;

    bool is_in_kernel = fault->kind != FAULT_HANG && fault->place == PLACE_KERNEL;
    if (is_in_kernel && flagged_access_find(trace, checked, access) &&
        (!fault->kernel || g_strcmp0(access->kernel, fault->kernel) == 0))
        return VIEW_BAD_ACCESS;
    return VIEW_NONE;
}

static void take_clues(struct same_bug *bug)
{
    struct clues *clues = &bug->test.clues;
    clues->has_work_item = bug->access.has_work_item;
    memcpy(clues->work_item, bug->access.work_item, sizeof clues->work_item);
    clues->misread_buffer = bug->access.only_reads ? bug->access.buffer : 0;
}

/* Keeps the earlier view where the checker has no view under these settings. */
static void consult_checker(struct same_bug *bug, const struct trace *trace,
                            const char *const *settings)
{
    if (!bug->testbed->checker || bug->report->fault.place == PLACE_REJECTED_CALL)
        return;

    enum fault_place place = bug->report->fault.place;
    bool is_about_kernel = place == PLACE_KERNEL || place == PLACE_COMPILER;
    struct play_options options = play_options_for(bug->report);
    options.environment = settings;
    options.hang_timeout = is_about_kernel ? KERNEL_PATIENCE : CALL_PATIENCE;
    options.skip_stack = true;
    SCOPED(play_result) checked = testbed_play(bug->testbed, VENUE_CHECKER, trace, &options, 0);

    bug->checker_was_slow =
        is_about_kernel && (checked.ending == ENDING_TIMED_OUT || checked.fault.kind == FAULT_HANG);

    SCOPED(flagged_access) access = {0};
    enum checker_view view = view_of(bug, trace, &checked, &access);
    if (view == VIEW_NONE || (bug->view != VIEW_NONE && view != bug->view))
        return;

    if (bug->view == VIEW_NONE && view == VIEW_BAD_ACCESS) {
        bug->access = TAKE(access);
        take_clues(bug);
    }
    bug->view = view;
    bug->checker_seconds = working_seconds(bug->testbed->checker, &checked);
    bug->checker_options = options;
    bug->checker_options.hang_timeout = patience_after(bug->checker_seconds);
}

/* ---- Once the trace is trimmed, and plays quickly */

struct cure_trials {
    const struct same_bug *bug;
    const struct trace *trace;
    struct cure *cures;
};

static void try_cure(void *context, int job, int hand)
{
    struct cure_trials *trials = context;
    struct cure *cure = &trials->cures[job];
    cure->effect = same_bug_try_cure(trials->bug, trials->trace, cure, hand);
}

static void find_cures(struct same_bug *bug, const struct trace *trace)
{
    SCOPED(cure_list) cures = cures_to_try(trace, bug->test.clues.call_number);
    struct cure_trials trials = {bug, trace, cures.items};

    crew_run(bug->testbed->crew, (int)cures.count, try_cure, &trials);
    bug->cures = cures_that_matter(&cures);
}

static void consider_samples(struct same_bug *bug, const struct trace *trace)
{
    bug->sample_options = play_options_for(bug->report);
    bug->sample_options.environment = strict_checks;
    bug->sample_options.hang_timeout = GLIMPSE;
    bug->sample_options.skip_stack = true;
    bug->takes_samples = same_bug_has_clean_sample(bug, trace, 0);
}

static void study(void *context, const struct trace *trace)
{
    struct same_bug *bug = context;
    struct size size = trace_size(trace);
    bool is_narrower =
        size.of[MEASURE_WORK_ITEMS] < trace_size(bug->original).of[MEASURE_WORK_ITEMS];
    if (bug->view != VIEW_NONE || (bug->checker_was_slow && is_narrower))
        consult_checker(bug, trace, NULL);

    bool is_small = size.of[MEASURE_MEMORY] <= STRICT_MEMORY_LIMIT;
    if (is_small && bug->view == VIEW_VALID_PROGRAM)
        consult_checker(bug, trace, strict_checks);
    if (is_small && bug->view != VIEW_BAD_ACCESS && bug->checker_was_slow)
        consider_samples(bug, trace);

    if (bug->view == VIEW_BAD_ACCESS)
        bug->test.rigour = RIGOUR_STAND_IN;

    /* A valid program's fault is the driver's, whatever inputs bring it on. */
    bool is_steady = bug->trials == 1 || bug->view == VIEW_BAD_ACCESS;
    bool may_be_wrong = bug->view == VIEW_NONE || bug->view == VIEW_BAD_ACCESS;
    if (may_be_wrong && bug->report->fault.place == PLACE_KERNEL && is_steady)
        find_cures(bug, trace);
}

/* ---- At the start */

int trials_for(int hits, int runs)
{
    if (hits == runs)
        return 1;

    double misses = 1 - (double)hits / runs;
    return CLAMP((int)ceil(log(tolerated_miss) / log(misses)), 2, MOST_TRIALS);
}

/* In a replay a rejected call leaves no fault, and a corrupt heap becomes a kernel's overrun. */
static struct report *report_as_replayed(const struct report *report,
                                         const struct play_result *telling)
{
    struct report *replayed = report_new();
    replayed->trusted = report->trusted;
    replayed->content = report->content;
    replayed->host = host_copy(&report->host);
    replayed->fault =
        fault_copy(report->fault.place == PLACE_REJECTED_CALL ? &report->fault : &telling->fault);
    replayed->fault.during_exit = report->fault.during_exit;
    *list_add(&replayed->threads) = stack_copy(&telling->stack);
    return replayed;
}

struct same_bug *same_bug_new(const struct testbed *testbed, const struct report *report,
                              const struct replay_table *replays, const struct replay *replay,
                              const struct play_result *telling)
{
    struct same_bug *bug = g_new0(struct same_bug, 1);
    bug->testbed = testbed;
    bug->replays = replays;
    bug->report = report_as_replayed(report, telling);
    bug->trials = trials_for(replay->hits, replay->runs);
    bug->misuse = misuse_of(bug->report, report->trace);
    bug->device_seconds = working_seconds(&testbed->device, telling);

    bug->test = (struct bug_test){bug, .judge = same_bug_judge, .study = study,
                                  .confirm = same_bug_confirm};
    /* Which command a driver's thread was at is a guess, and the capture had more to go by. */
    bool is_guess = telling->fault.place == PLACE_DRIVER && report->fault.call_number;
    bug->test.clues.call_number = (is_guess ? report : bug->report)->fault.call_number;
    bug->test.clues.extensions = testbed->device.info.extensions;
    return bug;
}

static void forget_original(struct same_bug *bug)
{
    g_clear_pointer(&bug->original, trace_free);
    flagged_access_clear(&bug->access);
    take_clues(bug);
    bug->view = VIEW_NONE;
    bug->checker_seconds = 0;
}

void same_bug_free(struct same_bug *bug)
{
    forget_original(bug);
    misuse_clear(&bug->misuse);
    cure_list_clear(&bug->cures);
    replay_clear(&bug->confirmation);
    fault_clear(&bug->confirmed_fault);
    report_free(bug->report);
    g_free(bug);
}

/* The device's passing run goes up to the call that hangs; the checker's adds the kernel's work. */
static double patience_for_hang(const struct same_bug *bug, const struct trace *trace,
                                enum venue venue)
{
    struct play_options options = play_options_for(bug->report);
    options.read_before = bug->test.clues.call_number;
    SCOPED(play_result) passing = testbed_play(bug->testbed, venue, trace, &options, 0);
    return patience_after(working_seconds(&bug->testbed->device, &passing) + bug->checker_seconds);
}

static void set_options(struct same_bug *bug, const struct trace *trace)
{
    bug->fresh_options = play_options_for(bug->report);
    bug->fresh_options.hang_timeout = patience_after(bug->device_seconds);
    bug->warm_options = bug->fresh_options;
    if (bug->report->fault.kind != FAULT_HANG)
        return;

    bug->fresh_options.hang_timeout = patience_for_hang(bug, trace, VENUE_FRESH);
    bug->warm_options.hang_timeout = patience_for_hang(bug, trace, VENUE_WARM);
}

/* All that a warm worker saves is the start of the compiler. */
static bool builds_a_program(const struct trace *trace)
{
    FOR_EACH (call, trace->calls) {
        if (call_is(*call, TRAIT_BUILD))
            return true;
    }
    return false;
}

/* Short of a wild one, whether a bad access faults depends on what lies around its buffer. */
static bool needs_guard(const struct same_bug *bug)
{
    if (bug->view != VIEW_BAD_ACCESS || !bug->access.buffer)
        return false;
    if (flagged_access_is_near(&bug->access))
        return !bug->access.is_before;
    return bug->access.distance < GUARD_REACH && device_is_processor(&bug->testbed->device);
}

bool same_bug_start_from(struct same_bug *bug, struct trace *trace)
{
    forget_original(bug);
    consult_checker(bug, trace, NULL);
    if (needs_guard(bug))
        trace_object(trace, bug->access.buffer)->guarded = true;

    bug->original = trace_copy(trace);
    set_options(bug, trace);

    bug->test.rigour = RIGOUR_STAND_IN;
    if (bug->view == VIEW_BAD_ACCESS)
        return true;

    /* A forked worker has one thread and a used heap: races and freed objects fare differently. */
    bool suits_warm_worker =
        bug->trials == 1 && !misuse_has_stale_objects(&bug->misuse) && builds_a_program(trace);
    bug->test.rigour = RIGOUR_WARM;
    if (suits_warm_worker && same_bug_judge(bug, trace, RIGOUR_WARM, 0) == VERDICT_SHOWN)
        return true;

    bug->test.rigour = RIGOUR_FRESH;
    return same_bug_judge(bug, trace, RIGOUR_FRESH, 0) == VERDICT_SHOWN;
}
