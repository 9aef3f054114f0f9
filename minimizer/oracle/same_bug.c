/* Judging a candidate. study.c learns what to ask of it. */
#include "minimizer/oracle/same_bug.h"

#include "core/edit/calls.h"
#include "core/edit/ranges.h"
#include "core/report/frames.h"

enum {
    SAMPLE_SIDE = 4 /* work-items each way: enough for a race, and quick under the checker */
};

/* ---- What needs no replay */

bool same_bug_keeps_misuse(const struct same_bug *bug, const struct trace *trace)
{
    SCOPED(misuse) misuse = misuse_of(bug->report, trace);
    return misuse_recurs(&bug->misuse, &misuse);
}

/* With no checker to watch a kernel, a shorter buffer would plant a bad access. */
static bool shortens_unwatched_buffer(const struct same_bug *bug, const struct trace *trace)
{
    bool is_watched = bug->view == VIEW_VALID_PROGRAM || bug->view == VIEW_BAD_ACCESS;
    if (is_watched || bug->report->fault.place != PLACE_KERNEL)
        return false;

    FOR_EACH (object, trace->objects) {
        const struct object *original = trace_object(bug->original, object->id);
        if (object->kind == OBJECT_MEM && original && object->size < original->size)
            return true;
    }
    return false;
}

/* ---- On the checker */

bool replay_is_clean(const struct replay_result *result)
{
    return result->ending == ENDING_FINISHED && result->checker_findings.count == 0;
}

bool replay_ran_out_of_time(const struct replay_result *result)
{
    return result->ending == ENDING_TIMED_OUT || result->fault.kind == FAULT_HANG;
}

static bool satisfies_checker(const struct same_bug *bug, const struct trace *trace, int hand)
{
    if (bug->view == VIEW_NONE)
        return true;

    SCOPED(replay_result) result =
        testbed_replay(bug->testbed, VENUE_CHECKER, trace, &bug->checker_options, hand);
    if (replay_adds_flaw(&bug->flaws, trace, &result))
        return false;
    if (bug->view == VIEW_BAD_ACCESS)
        return flagged_access_recurs(&bug->access, trace, &result);
    return result.ending == ENDING_FINISHED;
}

struct replay_result same_bug_replay_sample(const struct same_bug *bug, const struct trace *trace,
                                            int hand)
{
    AUTO(trace) sample = trace_copy(trace);
    for (size_t i = 0; i < sample->calls.count; i++) {
        if (call_has(sample->calls.items[i], EFFECT_LAUNCH))
            launch_keep_first_items(trace_edit_call(sample, i), SAMPLE_SIDE);
    }

    return testbed_replay(bug->testbed, VENUE_CHECKER, sample, &bug->sample_options, hand);
}

/* A loop that is stuck on the device alone may owe that to an undefined conversion. */
static bool has_like_sample(const struct same_bug *bug, const struct trace *trace, int hand)
{
    SCOPED(replay_result) result = same_bug_replay_sample(bug, trace, hand);
    bool must_hang = bug->sample_hangs && bug->stuck_loops.count > 0;
    return !replay_adds_flaw(&bug->sample_flaws, trace, &result) &&
           (!must_hang || replay_ran_out_of_time(&result));
}

/* ---- On the device */

static const struct frame *innermost_frame(const struct stack *stack)
{
    FOR_EACH (frame, stack->frames) {
        if (frame_owner(frame) != OWNER_SYSTEM)
            return frame;
    }
    return NULL;
}

/* What a kernel's frame is called changes with what gets inlined into it. */
static bool has_same_frame(const struct stack *expected, const struct stack *seen)
{
    const struct frame *first = innermost_frame(expected);
    const struct frame *second = innermost_frame(seen);
    if (!first || !second)
        return first == second;

    return frame_owner(first) == frame_owner(second) &&
           (frame_owner(first) == OWNER_KERNEL ||
            g_strcmp0(first->function, second->function) == 0);
}

/* Two replays on one device can agree in more than replay_outcome() asks of any two. */
bool same_bug_is_fault(const struct same_bug *bug, const struct trace *trace,
                       const struct replay_result *result)
{
    const struct fault *expected = &bug->report->fault;
    bool varies = bug->trials > 1 || expected->during_exit || fault_may_be_overrun(expected) ||
                  misuse_has_stale_objects(&bug->misuse) || bug->view == VIEW_BAD_ACCESS;
    struct run_ending run = replay_observe(expected, trace, result);
    if (!fault_is_shown(expected, &run, varies ? AGREE_ON_ONE_DEVICE : AGREE_IN_EVERY_RUN))
        return false;

    /* In a valid program the driver is at fault, and its own frame tells its bugs apart. */
    bool has_telling_stack = !varies && bug->view == VIEW_VALID_PROGRAM &&
                             expected->kind != FAULT_HANG && !fault_is_failed_call(expected);
    return !has_telling_stack || has_same_frame(report_stack(bug->report), &result->stack);
}

/* For a hang that it shows too, the checker may stand in: it needs far less patience. */
static struct replay_result replay_on_target(const struct same_bug *bug, const struct trace *trace,
                                             enum rigour rigour, int hand)
{
    if (rigour == RIGOUR_STAND_IN)
        return testbed_replay(bug->testbed, VENUE_CHECKER, trace, &bug->sample_options, hand);
    if (rigour == RIGOUR_FRESH)
        return testbed_replay(bug->testbed, VENUE_FRESH, trace, &bug->fresh_options, hand);
    return testbed_replay(bug->testbed, VENUE_WARM, trace, &bug->warm_options, hand);
}

bool same_bug_faults_on_device(const struct same_bug *bug, const struct trace *trace,
                               enum rigour rigour, int hand)
{
    for (int trial = 0; trial < bug->trials; trial++) {
        SCOPED(replay_result) result = replay_on_target(bug, trace, rigour, hand);
        if (rigour == RIGOUR_STAND_IN ? replay_ran_out_of_time(&result)
                                      : same_bug_is_fault(bug, trace, &result))
            return true;
        if (result.ending == ENDING_BUILD_FAILED)
            break;
    }
    return false;
}

bool same_bug_passes_on(const struct same_bug *bug, const struct device *device,
                        const struct trace *trace)
{
    struct replay_options options = replay_options_for(bug->report);
    options.skip_stack = true;

    SCOPED(replay_result) result = {0};
    AUTO(error) error = replay_once(trace, device, &options, &result);
    return !error && replay_outcome(bug->report, trace, &result, NULL) == OUTCOME_PASSED;
}

/* ---- All together */

/* With its buffer cut to one byte, the checker tells of a good access too, and where it goes. */
static bool accesses_within_bounds(const struct same_bug *bug, struct trace *cured, int hand)
{
    size_t maker = trace_maker_index(cured, bug->access.buffer);
    if (maker == cured->calls.count || !call_makes_buffer(cured->calls.items[maker]))
        return false;

    trace_resize_buffer(cured, maker, 1);
    SCOPED(replay_result) result =
        testbed_replay(bug->testbed, VENUE_CHECKER, cured, &bug->checker_options, hand);
    SCOPED(flagged_access) access = {0};
    return flagged_access_find(cured, &result, &access) && access.buffer == bug->access.buffer &&
           !access.is_before && access.distance < bug->access.buffer_size;
}

static bool ends_well(const struct same_bug *bug, const struct trace *cured, enum rigour rigour,
                      int hand)
{
    if (!satisfies_checker(bug, cured, hand))
        return false;

    SCOPED(replay_result) result = replay_on_target(bug, cured, rigour, hand);
    return result.ending == ENDING_FINISHED;
}

enum cure_effect same_bug_try_cure(const struct same_bug *bug, const struct trace *trace,
                                   const struct cure *cure, enum rigour rigour, int hand)
{
    AUTO(trace) cured = trace_with_cure(trace, cure);
    if (!cured)
        return EFFECT_NONE;
    if (cure->kind == CURE_ORDINARY_VALUES)
        return ends_well(bug, cured, rigour, hand) ? EFFECT_STOPS : EFFECT_NONE;
    if (bug->view != VIEW_BAD_ACCESS)
        return same_bug_faults_on_device(bug, cured, rigour, hand) ? EFFECT_NONE : EFFECT_STOPS;

    SCOPED(replay_result) checked =
        testbed_replay(bug->testbed, VENUE_CHECKER, cured, &bug->checker_options, hand);
    if (flagged_access_recurs(&bug->access, cured, &checked))
        return EFFECT_NONE;
    return cure->effect != EFFECT_STOPS && accesses_within_bounds(bug, cured, hand) ? EFFECT_STEERS
                                                                                    : EFFECT_STOPS;
}

bool same_bug_keeps_cures(const struct same_bug *bug, const struct trace *trace, enum rigour rigour,
                          int hand)
{
    FOR_EACH (cure, bug->cures) {
        if (same_bug_try_cure(bug, trace, cure, rigour, hand) < cure->effect)
            return false;
    }
    return true;
}

/* One more replay is enough to catch an uninitialized value that happens to be wild. */
static bool keeps_chief_cure(const struct same_bug *bug, const struct trace *trace,
                             enum rigour rigour, int hand)
{
    if (bug->cures.count == 0)
        return true;

    struct cure cure = bug->cures.items[0];
    cure.effect = EFFECT_STOPS;
    return same_bug_try_cure(bug, trace, &cure, rigour, hand) != EFFECT_NONE;
}

enum verdict same_bug_judge(void *context, const struct trace *trace, enum rigour rigour, int hand)
{
    const struct same_bug *bug = context;
    if (!same_bug_keeps_misuse(bug, trace) || shortens_unwatched_buffer(bug, trace) ||
        !same_bug_keeps_stuck_loop(bug, trace))
        return VERDICT_INVALID;
    if (bug->takes_samples && !has_like_sample(bug, trace, hand))
        return VERDICT_INVALID;

    bool checks_first = rigour == RIGOUR_STAND_IN || bug->checker_seconds < bug->device_seconds;
    if (checks_first && !satisfies_checker(bug, trace, hand))
        return VERDICT_INVALID;
    if (rigour != RIGOUR_STAND_IN && !same_bug_faults_on_device(bug, trace, rigour, hand))
        return VERDICT_GONE;
    if (!checks_first && !satisfies_checker(bug, trace, hand))
        return VERDICT_INVALID;

    bool tries_all_cures =
        rigour != RIGOUR_STAND_IN || bug->has_lost_cure || bug->view != VIEW_BAD_ACCESS;
    if (!(tries_all_cures ? same_bug_keeps_cures : keeps_chief_cure)(bug, trace, rigour, hand))
        return VERDICT_INVALID;
    if (same_bug_hangs_in_another_loop(bug, trace, rigour, hand))
        return VERDICT_INVALID;
    if (rigour == RIGOUR_FRESH && bug->witness && !same_bug_passes_on(bug, bug->witness, trace))
        return VERDICT_INVALID;
    return VERDICT_SHOWN;
}
