#include "core/report/symptoms/symptom.h"

const struct symptom *fault_symptom(const struct fault *fault)
{
    static const struct symptom *const symptoms[] = {
        [FAULT_SIGNAL] = &signal_symptom,
        [FAULT_DEVICE] = &device_fault_symptom,
        [FAULT_HANG] = &hang_symptom,
        [FAULT_FAILED_CALL] = &failed_call_symptom,
        [FAULT_FAILED_BUILD] = &failed_build_symptom,
        [FAULT_REQUESTED] = &requested_symptom,
        [FAULT_VIOLATION] = &violation_symptom,
        [FAULT_MISMATCH] = &mismatch_symptom,
    };
    return symptoms[fault->kind];
}

const char *fault_name(const struct fault *fault)
{
    return fault_symptom(fault)->signature(fault).name;
}

bool fault_same(const struct fault *expected, const struct fault *seen, enum agreement agreement)
{
    return fault_symptom(expected)->same(expected, seen, agreement);
}

bool fault_is_shown(const struct fault *expected, const struct run_ending *run,
                    enum agreement agreement)
{
    SCOPED(fault) seen = {0};
    return fault_symptom(expected)->observe(expected, run, &seen) &&
           fault_same(expected, &seen, agreement);
}

bool symptom_observe_ending(const struct fault *expected, const struct run_ending *run,
                            struct fault *seen)
{
    if (!run->fault)
        return false;

    /* A guard page catches the write that the allocator would have complained of later. */
    *seen = fault_copy(run->is_overrun && fault_may_be_overrun(expected) ? expected : run->fault);
    return true;
}

void symptom_description_clear(struct symptom_description *description)
{
    g_free(description->seen);
    g_free(description->sentence);
    g_free(description->title_end);
}
