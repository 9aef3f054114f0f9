/* No call returned for too long. */
#include "core/base/definitions.h"
#include "core/report/symptoms/symptom.h"

/* Drivers block in different calls, and not all show which kernel is stuck. */
static bool same(const struct fault *expected, const struct fault *seen, enum agreement agreement)
{
    return seen->kind == FAULT_HANG && (agreement == AGREE_ACROSS_DEVICES ||
                                        kernel_names_agree(expected->kernel, seen->kernel));
}

static struct symptom_signature signature(const struct fault *fault)
{
    return (struct symptom_signature){
        .name = "hang",
        .place = fault_place_names[fault->place],
        .stack_place = fault->place,
    };
}

static struct symptom_description describe(const struct fault *fault)
{
    return (struct symptom_description){.noun = "hang", .seen = g_strdup(fault_name(fault))};
}

const struct symptom hang_symptom = {symptom_observe_ending, same, signature, describe};
