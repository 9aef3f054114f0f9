/* Tries cures on the original, and keeps those that every candidate must answer to. */
#include "minimizer/oracle/same_bug.h"

struct cure_trials {
    const struct same_bug *bug;
    const struct trace *trace;
    struct cure *cures;
};

static void try_cure(void *context, int job, int hand)
{
    struct cure_trials *trials = context;
    struct cure *cure = &trials->cures[job];
    cure->effect =
        same_bug_try_cure(trials->bug, trials->trace, cure, trials->bug->test.rigour, hand);
}

static void try_cures(const struct same_bug *bug, const struct trace *trace,
                      struct cure_list *cures)
{
    struct cure_trials trials = {bug, trace, cures->items};
    thread_pool_run(bug->testbed->pool, (int)cures->count, try_cure, &trials);
}

static void find_zeroing_cures(struct same_bug *bug, const struct trace *trace)
{
    SCOPED(cure_list) cures = cures_to_try(trace, bug->test.clues.call_number);
    try_cures(bug, trace, &cures);
    bug->cures = cures_that_matter(&cures);
}

/* Those of the first input that any ordinary value cures. */
static void find_ordinary_cures(struct same_bug *bug, const struct trace *trace)
{
    SCOPED(cure_list) inputs = inputs_to_make_ordinary(trace, &bug->cures);
    size_t known = bug->cures.count;
    for (size_t i = 0; i < inputs.count && bug->cures.count == known; i++) {
        SCOPED(cure_list) cures =
            ordinary_cures(&inputs.items[i], bug->report->fault.kind == FAULT_HANG);
        try_cures(bug, trace, &cures);
        FOR_EACH (cure, cures) {
            if (cure->effect != EFFECT_NONE)
                *list_add(&bug->cures) = *cure;
        }
    }
}

/*
 * A program that the checker passes may yet be wrong: it converts a NaN or an infinity in another
 * way than a device does. A zero is often what makes such a value, so zeroing shows nothing there.
 */
void same_bug_find_cures(struct same_bug *bug, const struct trace *trace)
{
    const struct fault *fault = &bug->report->fault;
    if (bug->view != VIEW_VALID_PROGRAM)
        find_zeroing_cures(bug, trace);
    if (bug->view != VIEW_BAD_ACCESS &&
        (fault->kind == FAULT_HANG || fault_may_be_stray_access(fault)))
        find_ordinary_cures(bug, trace);
}
