/* Judging a candidate. study.c learns what to ask of it. */
#include "minimizer/oracle/same_bug.h"

#include "core/edit/calls.h"
#include "core/edit/changes.h"
#include "core/edit/dependence.h"
#include "core/edit/ranges.h"
#include "core/model/stored_pointers.h"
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

/* A pointer in a struct or in data would be left wild, which plants a bad access too. */
static bool strands_pointer(const struct same_bug *bug, const struct trace *trace)
{
    return !api_models[trace_api(trace)]->has_one_address_space &&
           trace_lost_pointed_region(trace, bug->original);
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

static bool satisfies_checker(const struct same_bug *bug, const struct trace *trace,
                              int thread_index)
{
    if (bug->view == VIEW_NONE)
        return true;

    SCOPED(replay_result) result =
        testbed_replay(bug->testbed, TARGET_CHECKER, trace, &bug->checker_options, thread_index);
    if (replay_adds_flaw(&bug->flaws, trace, &result))
        return false;
    if (bug->view == VIEW_BAD_ACCESS)
        return flagged_access_recurs(&bug->access, trace, &result);
    return result.ending == ENDING_FINISHED;
}

struct replay_result same_bug_replay_sample(const struct same_bug *bug, const struct trace *trace,
                                            int thread_index)
{
    AUTO(trace) sample = trace_copy(trace);
    for (size_t i = 0; i < sample->calls.count; i++) {
        if (call_has(sample->calls.items[i], EFFECT_LAUNCH))
            launch_keep_first_items(trace_edit_call(sample, i), SAMPLE_SIDE);
    }

    return testbed_replay(bug->testbed, TARGET_CHECKER, sample, &bug->sample_options, thread_index);
}

/* A loop that is stuck on the device alone may owe that to an undefined conversion. */
static bool has_like_sample(const struct same_bug *bug, const struct trace *trace, int thread_index)
{
    SCOPED(replay_result) result = same_bug_replay_sample(bug, trace, thread_index);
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

static bool is_at_null(const struct fault *fault)
{
    return fault->has_address && fault->address < (uint64_t)getpagesize();
}

/* With no checker to watch a kernel, zeros in the place of a stored pointer would plant a fault. */
static bool plants_null_pointer(const struct same_bug *bug, const struct fault *seen)
{
    const struct fault *expected = &bug->report->fault;
    return bug->view == VIEW_NONE && expected->place == PLACE_KERNEL && expected->has_address &&
           !is_at_null(expected) && is_at_null(seen);
}

static bool stops_otherwise(const struct same_bug *bug, const struct replay_result *result)
{
    FOR_EACH (finding, result->checker_findings) {
        if (bug->stop && finding->ends_launch)
            return strcmp(finding->text, bug->stop) != 0;
    }
    return false;
}

/* Two replays on one device can agree in more than replay_outcome() asks of any two. */
bool same_bug_is_fault(const struct same_bug *bug, const struct trace *trace,
                       const struct replay_result *result)
{
    const struct fault *expected = &bug->report->fault;
    bool varies = bug->trials > 1 || expected->during_exit || fault_may_be_overrun(expected) ||
                  misuse_has_stale_objects(&bug->misuse) || bug->view == VIEW_BAD_ACCESS;
    struct run_ending run = replay_observe(expected, trace, result);
    if (!fault_is_shown(expected, &run, varies ? AGREE_ON_ONE_DEVICE : AGREE_IN_EVERY_RUN) ||
        plants_null_pointer(bug, &result->fault) || stops_otherwise(bug, result))
        return false;

    /* A failed assertion is no bad access, though both are a device's faults in the same kernel. */
    if (expected->kind == FAULT_DEVICE && result->fault.kind == FAULT_DEVICE &&
        expected->status != result->fault.status)
        return false;

    SCOPED(flagged_statements) statements = {0};
    if (bug->statements.actor)
        return flagged_statements_find(expected, &bug->statements, trace, result, &statements);

    /* In a valid program the driver is at fault, and its own frame tells its bugs apart. */
    bool has_telling_stack = !varies && bug->view == VIEW_VALID_PROGRAM &&
                             expected->kind != FAULT_HANG && !fault_is_failed_call(expected);
    return !has_telling_stack || has_same_frame(report_stack(bug->report), &result->stack);
}

void same_bug_find_statements(struct same_bug *bug, const struct trace *trace)
{
    const struct fault *fault = &bug->report->fault;
    if (fault->kind != FAULT_VIOLATION || bug->view == VIEW_BAD_ACCESS)
        return;

    SCOPED(replay_result) result =
        testbed_replay(bug->testbed, TARGET_WARM, trace, &bug->warm_options, 0);
    flagged_statements_find(fault, &(struct flagged_statements){0}, trace, &result,
                            &bug->statements);
}

/* A loop uses up all the time that it gets, so only a driver that still compiles gets more. */
static struct replay_result replay_warm(const struct same_bug *bug, const struct trace *trace,
                                        int thread_index)
{
    if (bug->loop_patience > 0) {
        struct replay_options options = bug->warm_options;
        options.final_hang_timeout = bug->loop_patience;
        SCOPED(replay_result) result =
            testbed_replay(bug->testbed, TARGET_WARM, trace, &options, thread_index);
        if (!replay_ran_out_of_time(&result) || result.fault.place == PLACE_KERNEL)
            return TAKE(result);
    }
    return testbed_replay(bug->testbed, TARGET_WARM, trace, &bug->warm_options, thread_index);
}

/* For a hang that it shows too, the checker may stand in: it needs far less patience. */
static struct replay_result replay_on_target(const struct same_bug *bug, const struct trace *trace,
                                             enum check_level level, int thread_index)
{
    if (level == LEVEL_STAND_IN)
        return testbed_replay(bug->testbed, TARGET_CHECKER, trace, &bug->sample_options,
                              thread_index);
    if (level == LEVEL_FRESH)
        return testbed_replay(bug->testbed, TARGET_FRESH, trace, &bug->fresh_options, thread_index);
    return replay_warm(bug, trace, thread_index);
}

bool same_bug_faults_on_device(const struct same_bug *bug, const struct trace *trace,
                               enum check_level level, int thread_index)
{
    for (int trial = 0; trial < bug->trials; trial++) {
        SCOPED(replay_result) result = replay_on_target(bug, trace, level, thread_index);
        if (level == LEVEL_STAND_IN ? replay_ran_out_of_time(&result)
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
    options.cancel = bug->testbed->cancel;

    SCOPED(replay_result) result = {0};
    AUTO(error) error = replay_once(trace, device, &options, &result);
    return !error && replay_outcome(bug->report, trace, &result, NULL) == OUTCOME_PASSED;
}

/* ---- All together */

/* With its buffer cut to one byte, the checker tells of a good access too, and where it goes. */
static bool accesses_within_bounds(const struct same_bug *bug, struct trace *changed,
                                   int thread_index)
{
    size_t maker = trace_maker_index(changed, bug->access.buffer);
    if (maker == changed->calls.count || !call_makes_memory(changed->calls.items[maker]))
        return false;

    trace_resize_buffer(changed, maker, 1);
    SCOPED(replay_result) result =
        testbed_replay(bug->testbed, TARGET_CHECKER, changed, &bug->checker_options, thread_index);
    SCOPED(flagged_access) access = {0};
    return flagged_access_find(changed, &result, &access) && access.buffer == bug->access.buffer &&
           !access.is_before && access.distance < bug->access.buffer_size;
}

static bool ends_well(const struct same_bug *bug, const struct trace *changed,
                      enum check_level level, int thread_index)
{
    if (!satisfies_checker(bug, changed, thread_index))
        return false;

    SCOPED(replay_result) result = replay_on_target(bug, changed, level, thread_index);
    return result.ending == ENDING_FINISHED;
}

enum influence same_bug_try_dependency(const struct same_bug *bug, const struct trace *trace,
                                       const struct input_dependency *dependency,
                                       enum check_level level, int thread_index)
{
    AUTO(trace) changed = trace_with_changed_input(trace, dependency);
    if (!changed)
        return INFLUENCE_NONE;
    if (dependency->kind == INPUT_ORDINARY_VALUES)
        return ends_well(bug, changed, level, thread_index) ? INFLUENCE_STOPS : INFLUENCE_NONE;
    if (bug->view != VIEW_BAD_ACCESS)
        return same_bug_faults_on_device(bug, changed, level, thread_index) ? INFLUENCE_NONE
                                                                            : INFLUENCE_STOPS;

    SCOPED(replay_result) checked =
        testbed_replay(bug->testbed, TARGET_CHECKER, changed, &bug->checker_options, thread_index);
    if (flagged_access_recurs(&bug->access, changed, &checked))
        return INFLUENCE_NONE;
    return dependency->influence != INFLUENCE_STOPS &&
                   accesses_within_bounds(bug, changed, thread_index)
               ? INFLUENCE_STEERS
               : INFLUENCE_STOPS;
}

bool same_bug_keeps_dependencies(const struct same_bug *bug, const struct trace *trace,
                                 enum check_level level, int thread_index)
{
    FOR_EACH (dependency, bug->dependencies) {
        if (same_bug_try_dependency(bug, trace, dependency, level, thread_index) <
            dependency->influence)
            return false;
    }
    return true;
}

/* One more replay is enough to catch an uninitialized value that happens to be wild. */
static bool keeps_chief_dependency(const struct same_bug *bug, const struct trace *trace,
                                   enum check_level level, int thread_index)
{
    if (bug->dependencies.count == 0)
        return true;

    struct input_dependency dependency = bug->dependencies.items[0];
    dependency.influence = INFLUENCE_STOPS;
    return same_bug_try_dependency(bug, trace, &dependency, level, thread_index) != INFLUENCE_NONE;
}

enum candidate_result same_bug_judge(void *context, const struct trace *trace,
                                     enum check_level level, int thread_index)
{
    const struct same_bug *bug = context;
    if (!same_bug_keeps_misuse(bug, trace) || shortens_unwatched_buffer(bug, trace) ||
        strands_pointer(bug, trace) || !same_bug_keeps_stuck_loop(bug, trace))
        return CANDIDATE_INVALID;
    if (bug->takes_samples && !has_like_sample(bug, trace, thread_index))
        return CANDIDATE_INVALID;

    bool checks_first = level == LEVEL_STAND_IN || bug->checker_seconds < bug->device_seconds;
    if (checks_first && !satisfies_checker(bug, trace, thread_index))
        return CANDIDATE_INVALID;
    if (level != LEVEL_STAND_IN && !same_bug_faults_on_device(bug, trace, level, thread_index))
        return CANDIDATE_GONE;
    if (!checks_first && !satisfies_checker(bug, trace, thread_index))
        return CANDIDATE_INVALID;

    bool tries_all_dependencies =
        level != LEVEL_STAND_IN || bug->has_lost_dependency || bug->view != VIEW_BAD_ACCESS;
    if (!(tries_all_dependencies ? same_bug_keeps_dependencies
                                 : keeps_chief_dependency)(bug, trace, level, thread_index))
        return CANDIDATE_INVALID;
    if (same_bug_hangs_in_another_loop(bug, trace, level, thread_index))
        return CANDIDATE_INVALID;
    if (level == LEVEL_FRESH && bug->reference_device &&
        !same_bug_passes_on(bug, bug->reference_device, trace))
        return CANDIDATE_INVALID;
    return CANDIDATE_SHOWN;
}
