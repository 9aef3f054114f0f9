/* Learns from the original what a candidate must keep, and how to see that most cheaply. */
#include <math.h>

#include "core/base/definitions.h"
#include "core/edit/calls.h"
#include "core/edit/changes.h"
#include "core/edit/dependence.h"
#include "core/edit/shrinking.h"
#include "minimizer/measure/size.h"
#include "minimizer/oracle/failed_build.h"
#include "minimizer/oracle/loops.h"
#include "minimizer/oracle/same_mismatch.h"
#include "runner/apis/checker.h"
#include "runner/devices/shared_builds.h"

enum {
    MOST_TRIALS = 6,
    /* In seconds, for a trace that the checker has not seen yet. It spins where others deadlock. */
    KERNEL_PATIENCE = 10,
    CALL_PATIENCE = 2,
    LOOP_PATIENCE = 1,
    GLIMPSE = 1,
    FEW_WORK_ITEMS = 512,

    SLOWDOWN = 3,                /* against a passing run, past which a replay is taken to hang */
    RACE_MEMORY_LIMIT = 1 << 20, /* the checker's shadows take many times the buffers' room */
};

static const double tolerated_miss = 0.1; /* the chance of dropping a good, flaky candidate */
static const double least_patience = 0.15;
static const double least_build = 0.5; /* in seconds, with a driver's start */

static const double hang_glimpse = 0.1; /* a sample that hangs takes all the time that it gets */
static const double loop_share = 0.16;  /* of the patience, which is mostly for builds */
static const double quick_check = 0.5;  /* in seconds: stricter checks are worth trying */

/* The checker's slower checks. */
enum checks {
    PLAIN_CHECKS = 0,
    VALUE_CHECKS = 1 << 0,
    RACE_CHECKS = 1 << 1,
    ALL_CHECKS = VALUE_CHECKS | RACE_CHECKS,
};

static struct replay_options checking_options(const struct same_bug *bug, enum checks checks)
{
    struct replay_options options = replay_options_for(bug->report);
    options.checks_uninitialized = checks & VALUE_CHECKS;
    options.checks_races = checks & RACE_CHECKS;
    options.skip_stack = true;

    /* Libraries size their groups for the real device. A broken rule may be about just that. */
    options.lifts_limits |= bug->report->fault.place == PLACE_KERNEL &&
                            bug->misuse.rules.count + bug->misuse.compiled_rules.count == 0;
    return options;
}

/* On a processor the worker's watch counts only the time that a replay got to run. */
static double working_seconds(const struct device *device, const struct replay_result *result)
{
    return device_is_processor(device) ? MIN(result->seconds, result->cpu_seconds)
                                       : result->seconds;
}

static double patience_after(double passing_seconds)
{
    return least_patience + SLOWDOWN * passing_seconds;
}

/* ---- The checker's view */

static bool checker_is_device(const struct same_bug *bug)
{
    const struct device *checker = bug->testbed->checker;
    return checker && api_checkers[checker->api]->faults_like_a_device;
}

static bool is_about_kernel(const struct same_bug *bug)
{
    return bug->report->fault.place == PLACE_KERNEL || bug->report->fault.place == PLACE_COMPILER;
}

static bool checker_got_through(const struct replay_result *checked)
{
    FOR_EACH (finding, checked->checker_findings) {
        if (finding->kind == FINDING_FATAL)
            return false;
    }
    return checked->ending == ENDING_FINISHED;
}

static enum checker_view view_of(const struct same_bug *bug, const struct trace *trace,
                                 const struct replay_result *checked, struct flagged_access *access)
{
    const struct fault *fault = &bug->report->fault;
    if (replay_is_clean(checked))
        return VIEW_VALID_PROGRAM;

    bool is_in_kernel = fault->kind != FAULT_HANG && fault->place == PLACE_KERNEL;
    if (is_in_kernel && flagged_access_find(trace, checked, access) &&
        (!fault->kernel || kernel_names_agree(access->kernel, fault->kernel)))
        return VIEW_BAD_ACCESS;
    return is_about_kernel(bug) && checker_got_through(checked) ? VIEW_OTHER_FLAWS : VIEW_NONE;
}

static void take_clues(struct same_bug *bug)
{
    struct clues *clues = &bug->test.clues;
    clues->has_work_item = bug->access.has_work_item;
    memcpy(clues->work_item, bug->access.work_item, sizeof clues->work_item);
    clues->is_bad_access = bug->access.kernel != NULL;
    clues->is_assertion = false;
    clues->misread_buffer = bug->access.only_reads ? bug->access.buffer : 0;
}

/* A checker that faults as a device does tells which work-item has stopped the kernel. */
static void take_clues_of_stop(struct same_bug *bug, const struct replay_result *checked)
{
    const struct checker_finding *finding = checked->checker_findings.items;
    if (checked->fault.kind != FAULT_DEVICE || checked->checker_findings.count == 0 ||
        !finding->has_work_item)
        return;

    struct clues *clues = &bug->test.clues;
    bug->stop = finding->kind == FINDING_OTHER ? g_intern_string(finding->text) : NULL;
    clues->is_assertion = clues->has_work_item = true;
    memcpy(clues->work_item, finding->work_item, sizeof clues->work_item);
}

static bool is_small_hang(const struct same_bug *bug, const struct trace *trace)
{
    return bug->report->fault.kind == FAULT_HANG &&
           trace_size(trace).of[MEASURE_WORK_ITEMS] <= FEW_WORK_ITEMS;
}

/* Where the original hangs, the checker mostly uses up all of it. */
static int checker_patience(const struct same_bug *bug, const struct trace *trace)
{
    if (!is_about_kernel(bug))
        return CALL_PATIENCE;
    return is_small_hang(bug, trace) ? LOOP_PATIENCE : KERNEL_PATIENCE;
}

/* False, and the earlier view stays, where the checker has another under these checks. */
static bool consult_checker(struct same_bug *bug, const struct trace *trace, enum checks checks)
{
    if (!bug->testbed->checker || fault_is_failed_call(&bug->report->fault) ||
        (bug->report->fault.kind == FAULT_HANG && checker_is_device(bug)))
        return false;

    struct replay_options options = checking_options(bug, checks);
    options.hang_timeout = checker_patience(bug, trace);
    SCOPED(replay_result) checked =
        testbed_replay(bug->testbed, TARGET_CHECKER, trace, &options, 0);
    bug->checker_was_slow = is_about_kernel(bug) && replay_ran_out_of_time(&checked);

    SCOPED(flagged_access) access = {0};
    enum checker_view view = view_of(bug, trace, &checked, &access);
    if (view == VIEW_NONE && bug->view == VIEW_NONE)
        take_clues_of_stop(bug, &checked);
    if (view == VIEW_NONE || (bug->view != VIEW_NONE && view != bug->view) ||
        (bug->view == VIEW_BAD_ACCESS && !flagged_access_recurs(&bug->access, trace, &checked)))
        return false;

    if (bug->view == VIEW_NONE && view == VIEW_BAD_ACCESS) {
        bug->access = TAKE(access);
        take_clues(bug);
    }
    bug->view = view;
    flaw_list_clear(&bug->flaws);
    bug->flaws = flaws_of(trace, &checked);
    bug->checker_seconds = working_seconds(bug->testbed->checker, &checked);
    bug->checker_options = options;
    /* A candidate must run on only where the original does. */
    bug->checker_options.overrun_patience = bug->checker_was_slow ? LEAST_OVERRUN_PATIENCE : 0;
    bug->checker_options.hang_timeout = patience_after(bug->checker_seconds + bug->build_seconds);
    return true;
}

static bool suits_race_checks(const struct trace *trace)
{
    return trace_size(trace).of[MEASURE_MEMORY] <= RACE_MEMORY_LIMIT;
}

/* Turns on as many further checks as leave the view as it is. */
static void consult_strictly(struct same_bug *bug, const struct trace *trace)
{
    const enum checks choices[] = {ALL_CHECKS, VALUE_CHECKS, RACE_CHECKS};
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        bool fits = choices[i] == VALUE_CHECKS || suits_race_checks(trace);
        if (fits && (consult_checker(bug, trace, choices[i]) || bug->checker_was_slow))
            return;
    }
}

/* ---- Once the trace is trimmed, and replays quickly */

/* False where the checker itself fails under these checks. */
static bool take_sample(struct same_bug *bug, const struct trace *trace, enum checks checks)
{
    bug->sample_options = checking_options(bug, checks);
    bug->sample_options.hang_timeout = GLIMPSE;
    if (bug->report->fault.kind == FAULT_HANG)
        bug->sample_options.final_hang_timeout = hang_glimpse;

    SCOPED(replay_result) result = same_bug_replay_sample(bug, trace, 0);
    bug->sample_hangs = replay_ran_out_of_time(&result);
    if (!bug->sample_hangs && !checker_got_through(&result))
        return false;

    bug->sample_flaws = flaws_of(trace, &result);
    return true;
}

/* That a changed input ends the kernel there tells a hang from the checker's slowness. */
static bool checker_shows_hang(struct same_bug *bug, const struct trace *trace)
{
    return bug->takes_samples && bug->sample_hangs && bug->stuck_loops.count > 0 &&
           bug->dependencies.count > 0 && bug->test.level == LEVEL_WARM &&
           same_bug_judge(bug, trace, LEVEL_STAND_IN, 0) == CANDIDATE_SHOWN;
}

static int find_line(void *context, const struct trace *trace)
{
    struct same_bug *bug = context;
    if (bug->test.clues.is_hang) {
        same_bug_find_stuck_loops(bug, trace);
        return bug->stuck_loops.count == 1 ? trace_loop_line(trace, bug->stuck_loops.items[0]) : 0;
    }

    /* An optimizer gives a load the line of its first use. */
    struct replay_options options = checking_options(bug, PLAIN_CHECKS);
    options.unoptimized = true;
    options.hang_timeout =
        patience_after(bug->checker_options.hang_timeout ?: bug->fresh_options.hang_timeout);
    SCOPED(replay_result) checked =
        testbed_replay(bug->testbed, TARGET_CHECKER, trace, &options, 0);
    return checked.checker_findings.count > 0 ? checked.checker_findings.items[0].line : 0;
}

static void learn(struct same_bug *bug, const struct trace *trace)
{
    bool is_narrower =
        trace_size(trace).of[MEASURE_WORK_ITEMS] < trace_size(bug->original).of[MEASURE_WORK_ITEMS];
    if (bug->view != VIEW_NONE || (bug->checker_was_slow && is_narrower))
        consult_checker(bug, trace, PLAIN_CHECKS);
    if (bug->view != VIEW_NONE)
        consult_strictly(bug, trace);
    if (bug->view != VIEW_BAD_ACCESS && bug->checker_was_slow)
        bug->takes_samples =
            take_sample(bug, trace, suits_race_checks(trace) ? ALL_CHECKS : VALUE_CHECKS) ||
            take_sample(bug, trace, PLAIN_CHECKS);

    if (bug->view == VIEW_BAD_ACCESS)
        bug->test.level = LEVEL_STAND_IN;

    const struct fault *fault = &bug->report->fault;
    if (fault->place != PLACE_KERNEL)
        return;
    same_bug_find_statements(bug, trace);
    if (fault->kind == FAULT_HANG && bug->view != VIEW_VALID_PROGRAM && bug->stuck_loops.count == 0)
        same_bug_find_stuck_loops(bug, trace);
    if (bug->trials == 1 || bug->view == VIEW_BAD_ACCESS)
        same_bug_find_dependencies(bug, trace);
    if (checker_shows_hang(bug, trace))
        bug->test.level = LEVEL_STAND_IN;
}

/* What replays that were cut off seem to show is false, and the trace will change no more. */
static void study(void *context, const struct trace *trace)
{
    struct same_bug *bug = context;
    learn(bug, trace);
    if (bug->testbed->cancel && *bug->testbed->cancel) {
        dependency_list_clear(&bug->dependencies);
        string_list_clear(&bug->stuck_loops);
        bug->takes_samples = false;
    }
}

/* A device's own pages guard only the end of memory, unless that fills them. */
static struct trace *complete(void *context, const struct trace *confirmed)
{
    const struct same_bug *bug = context;
    struct trace *trace = trace_copy(confirmed);
    uint64_t page = api_shrinkings[trace_api(trace)]->page_size;
    size_t maker = trace_maker_index(trace, bug->access.buffer);
    if (!page || !bug->access.is_before || bug->access.distance >= GUARD_REACH ||
        maker == trace->calls.count || !call_makes_memory(trace->calls.items[maker]))
        return trace;

    struct object *memory = trace_object(trace, bug->access.buffer);
    memory->guarded = true;
    trace_resize_buffer(trace, maker, (memory->size + page - 1) / page * page);
    return trace;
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
                                         const struct replay_result *telling)
{
    struct report *replayed = report_new();
    replayed->trusted = report->trusted;
    replayed->content = report->content;
    replayed->host = host_copy(&report->host);
    replayed->fault =
        fault_copy(fault_ends_replay(&report->fault) ? &telling->fault : &report->fault);
    replayed->fault.during_exit = report->fault.during_exit;
    *list_add(&replayed->threads) = stack_copy(&telling->stack);
    return replayed;
}

struct same_bug *same_bug_new(const struct testbed *testbed, const struct report *report,
                              const struct replay_table *replays, const struct replay *replay,
                              const struct replay_result *telling)
{
    struct same_bug *bug = g_new0(struct same_bug, 1);
    bug->testbed = testbed;
    bug->replays = replays;
    bug->report = report_as_replayed(report, telling);
    bug->trials = trials_for(replay->hits, replay->runs);
    bug->misuse = misuse_of_original(bug->report, report->trace);
    bug->device_seconds = working_seconds(&testbed->device, telling);

    bug->test = (struct bug_test){bug,
                                  .judge = same_bug_judge,
                                  .find_line = find_line,
                                  .study = study,
                                  .confirm = same_bug_confirm,
                                  .complete = complete};
    /* Which command a driver's thread was at is a guess, and the capture had more to go by. */
    bool is_guess = telling->fault.place == PLACE_DRIVER && report->fault.call_number;
    bug->test.clues.call_number = (is_guess ? report : bug->report)->fault.call_number;
    bug->test.target = testbed->target;
    if (report->fault.kind == FAULT_MISMATCH)
        bug->mismatch = same_mismatch_new(testbed, report, bug->trials, &bug->test,
                                          &bug->confirmation, &bug->confirmed_fault);
    return bug;
}

static void forget_original(struct same_bug *bug)
{
    g_clear_pointer(&bug->original, trace_free);
    flagged_access_clear(&bug->access);
    flaw_list_clear(&bug->flaws);
    flagged_statements_clear(&bug->statements);
    take_clues(bug);
    bug->view = VIEW_NONE;
    bug->checker_seconds = 0;
}

void same_bug_free(struct same_bug *bug)
{
    g_clear_pointer(&bug->mismatch, same_mismatch_free);
    forget_original(bug);
    misuse_clear(&bug->misuse);
    dependency_list_clear(&bug->dependencies);
    flaw_list_clear(&bug->sample_flaws);
    string_list_clear(&bug->stuck_loops);
    replay_clear(&bug->confirmation);
    fault_clear(&bug->confirmed_fault);
    report_free(bug->report);
    g_free(bug);
}

/*
 * Of a run up to the call at fault. It has to build its programs as any candidate will, so it is
 * given an option that no shared build had, not even that of an earlier such run.
 */
static double passing_seconds(const struct same_bug *bug, const struct trace *trace,
                              enum replay_target target)
{
    static atomic_int runs;
    g_autofree char *unbuilt = g_strdup_printf("-D crashtool_unbuilt%d", runs++);
    struct replay_options options = replay_options_for(bug->report);
    options.read_before = bug->test.clues.call_number;
    options.build_options = builds_are_shared() ? unbuilt : NULL;
    SCOPED(replay_result) passing = testbed_replay(bug->testbed, target, trace, &options, 0);
    return working_seconds(&bug->testbed->device, &passing);
}

static void set_options(struct same_bug *bug, const struct trace *trace)
{
    bug->fresh_options = bug->warm_options = replay_options_for(bug->report);
    if (bug->report->fault.kind == FAULT_HANG) {
        /* The checker's run adds the kernel's work. */
        bug->fresh_options.hang_timeout =
            patience_after(passing_seconds(bug, trace, TARGET_FRESH) + bug->checker_seconds);
        bug->warm_options.hang_timeout =
            patience_after(passing_seconds(bug, trace, TARGET_WARM) + bug->checker_seconds);
        return;
    }

    /* The replay that showed the fault may have found its program built. */
    if (builds_are_shared() && bug->device_seconds < least_build)
        bug->device_seconds += passing_seconds(bug, trace, TARGET_FRESH);
    bug->fresh_options.hang_timeout = patience_after(bug->device_seconds);
    bug->warm_options = bug->fresh_options;
}

/* The call that is to hang builds nothing, and so gets no longer. */
static void allow_for_builds(struct replay_options *options, double build_seconds)
{
    options->final_hang_timeout = options->final_hang_timeout ?: options->hang_timeout;
    options->hang_timeout += SLOWDOWN * build_seconds;
}

/* All that a warm worker saves is the start of the compiler. */
static bool builds_a_program(const struct trace *trace)
{
    FOR_EACH (call, trace->calls) {
        if (call_has(*call, EFFECT_BUILD))
            return true;
    }
    return false;
}

/* Short of a wild one, whether a bad access faults depends on what lies around its buffer. */
static bool needs_guard(const struct same_bug *bug)
{
    if (bug->view != VIEW_BAD_ACCESS || !bug->access.buffer)
        return false;

    /* A guard moves the memory, and a device that checks alignment needs none. */
    if (bug->access.kind == FINDING_UNALIGNED && bug->report->fault.kind == FAULT_DEVICE)
        return false;
    if (flagged_access_is_near(&bug->access))
        return !bug->access.is_before;
    return bug->access.distance < GUARD_REACH && device_is_processor(&bug->testbed->device);
}

bool same_bug_start_from(struct same_bug *bug, struct trace *trace)
{
    if (bug->mismatch)
        return same_mismatch_start_from(bug->mismatch, trace);

    forget_original(bug);
    if (checker_is_device(bug))
        bug->build_seconds = MAX(least_build, passing_seconds(bug, trace, TARGET_CHECKER));
    if (consult_checker(bug, trace, PLAIN_CHECKS) && bug->checker_seconds < quick_check)
        consult_strictly(bug, trace);
    if (needs_guard(bug))
        trace_object(trace, bug->access.buffer)->guarded = true;

    const struct fault *fault = &bug->report->fault;
    bug->test.clues.is_hang = fault->kind == FAULT_HANG && fault->place == PLACE_KERNEL &&
                              bug->view != VIEW_VALID_PROGRAM;
    bug->original = trace_copy(trace);
    set_options(bug, trace);
    allow_for_builds(&bug->fresh_options, bug->build_seconds);
    allow_for_builds(&bug->warm_options, bug->build_seconds);
    bool hangs_soon =
        bug->test.clues.is_hang && is_small_hang(bug, trace) && !checker_is_device(bug);
    bug->loop_patience = hangs_soon ? bug->warm_options.final_hang_timeout * loop_share : 0;

    bug->test.level = LEVEL_STAND_IN;
    if (bug->view == VIEW_BAD_ACCESS || failed_build_use_checker(bug, trace))
        return true;

    /* A forked worker has one thread and a used heap: races and freed objects fare differently. */
    bool suits_warm_worker =
        bug->trials == 1 && !misuse_has_stale_objects(&bug->misuse) && builds_a_program(trace);
    bug->test.level = LEVEL_WARM;
    if (suits_warm_worker && same_bug_judge(bug, trace, LEVEL_WARM, 0) == CANDIDATE_SHOWN)
        return true;

    bug->test.level = LEVEL_FRESH;
    return same_bug_judge(bug, trace, LEVEL_FRESH, 0) == CANDIDATE_SHOWN;
}
