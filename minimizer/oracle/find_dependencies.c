/* Changes the original's inputs, to learn the dependencies that every candidate must keep. */
#include "minimizer/oracle/same_bug.h"

enum {
    FRESH_TRIALS = 2
};

struct dependency_trials {
    const struct same_bug *bug;
    const struct trace *trace;
    struct input_dependency *dependencies;
};

static void try_dependency(void *context, int job, int thread_index)
{
    struct dependency_trials *trials = context;
    struct input_dependency *dependency = &trials->dependencies[job];
    const struct same_bug *bug = trials->bug;
    dependency->influence =
        same_bug_try_dependency(bug, trials->trace, dependency, bug->test.level, thread_index);
    if (bug->view == VIEW_BAD_ACCESS || bug->report->fault.kind == FAULT_HANG)
        return;

    /* A flaky crash also stays away by chance, and no candidate could keep that dependency. */
    for (int i = 0; i < FRESH_TRIALS && dependency->influence != INFLUENCE_NONE; i++)
        dependency->influence =
            same_bug_try_dependency(bug, trials->trace, dependency, LEVEL_FRESH, thread_index);
}

static void try_dependencies(const struct same_bug *bug, const struct trace *trace,
                             struct dependency_list *dependencies)
{
    struct dependency_trials trials = {bug, trace, dependencies->items};
    thread_pool_run(bug->testbed->pool, (int)dependencies->count, try_dependency, &trials);
}

/* Arguments count only where no buffer tells as much, so they may not need trying. */
static void find_zeroing_dependencies(struct same_bug *bug, const struct trace *trace)
{
    SCOPED(dependency_list) all = dependencies_to_try(trace, bug->test.clues.call_number);
    struct dependency_list buffers = {all.items, 0};
    while (buffers.count < all.count && all.items[buffers.count].kind == INPUT_ZERO_BUFFER)
        buffers.count++;
    try_dependencies(bug, trace, &buffers);

    enum influence most = bug->view == VIEW_BAD_ACCESS ? INFLUENCE_STEERS : INFLUENCE_STOPS;
    size_t next = buffers.count;
    FOR_EACH (buffer, buffers) {
        if (buffer->influence == most)
            next = all.count - 1;
    }

    /* The work-item comes last. */
    try_dependencies(bug, trace, &(struct dependency_list){all.items + next, all.count - next});
    bug->dependencies = dependencies_that_matter(&all);
}

/* Those of the first input where an ordinary value removes the fault. */
static void find_ordinary_dependencies(struct same_bug *bug, const struct trace *trace)
{
    SCOPED(dependency_list) inputs = inputs_to_make_ordinary(trace, &bug->dependencies);
    size_t known = bug->dependencies.count;
    for (size_t i = 0; i < inputs.count && bug->dependencies.count == known; i++) {
        SCOPED(dependency_list) dependencies =
            ordinary_dependencies(&inputs.items[i], bug->report->fault.kind == FAULT_HANG);
        try_dependencies(bug, trace, &dependencies);
        FOR_EACH (dependency, dependencies) {
            if (dependency->influence != INFLUENCE_NONE)
                *list_add(&bug->dependencies) = *dependency;
        }
    }
}

/*
 * A program that the checker passes may yet be wrong: it converts a NaN or an infinity in another
 * way than a device does. A zero is often what makes such a value, so zeroing shows nothing there.
 */
void same_bug_find_dependencies(struct same_bug *bug, const struct trace *trace)
{
    const struct fault *fault = &bug->report->fault;
    if (bug->view != VIEW_VALID_PROGRAM)
        find_zeroing_dependencies(bug, trace);
    if (bug->view != VIEW_BAD_ACCESS &&
        (fault->kind == FAULT_HANG || fault_may_be_stray_access(fault)))
        find_ordinary_dependencies(bug, trace);
}
