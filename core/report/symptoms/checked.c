/* A check found a violation in a run that need not have failed. */
#include "core/report/symptoms/symptom.h"

static bool observe(G_GNUC_UNUSED const struct fault *expected, const struct run_ending *run,
                    struct fault *seen)
{
    *seen = fault_copy(&run->flagged);
    return seen->kind == FAULT_VIOLATION;
}

static bool agree(const char *a, const char *b)
{
    return !a || !b || strcmp(a, b) == 0;
}

/* Lines and work-items are left out, as they change while a trace is made small. */
static bool same(const struct fault *expected, const struct fault *seen,
                 G_GNUC_UNUSED enum agreement agreement)
{
    const struct violation *first = &expected->violation;
    const struct violation *second = &seen->violation;
    if (seen->kind != FAULT_VIOLATION || first->kind != second->kind)
        return false;

    bool same_end = first->kind != VIOLATION_BAD_ACCESS || !first->object || !second->object ||
                    (first->offset < 0) == (second->offset < 0);
    bool same_buffer = !first->object || !second->object || first->object == second->object;
    bool same_race = (first->actor.writes && first->rival.writes) ==
                     (second->actor.writes && second->rival.writes);
    return same_buffer && same_end && same_race && first->use == second->use &&
           agree(first->rule, second->rule) && agree(first->space, second->space) &&
           agree(expected->kernel, seen->kernel);
}

static struct symptom_signature signature(const struct fault *fault)
{
    static const char *const names[] = {
        [VIOLATION_NONE] = "violation",
        [VIOLATION_BAD_ACCESS] = "out-of-bounds access",
        [VIOLATION_UNALIGNED_ACCESS] = "misaligned access",
        [VIOLATION_ACCESS_MODE] = "forbidden access",
        [VIOLATION_DATA_RACE] = "data race",
        [VIOLATION_DIVERGENCE] = "barrier divergence",
        [VIOLATION_UNINITIALIZED] = "use of an uninitialized value",
        [VIOLATION_MISUSE] = "misuse of the API",
    };
    return (struct symptom_signature){
        .name = names[fault->violation.kind],
        .place = violation_rule(&fault->violation),
        .stack_place = fault->place,
    };
}

static struct symptom_description describe(const struct fault *fault)
{
    return (struct symptom_description){
        .noun = "finding",
        .seen = g_strdup(fault_name(fault)),
        .sentence = g_strdup("A check found it; the program need not have failed."),
    };
}

const struct symptom violation_symptom = {observe, same, signature, describe};
