/* A GPU told of a faulting kernel by an error code, or its runtime by a message and an abort. */
#include "core/report/symptoms/symptom.h"
#include "core/trace/call_text.h"

/* The same bad access raises a signal where a processor runs the kernel. */
static bool same(const struct fault *expected, const struct fault *seen, enum agreement agreement)
{
    return signal_symptom.same(expected, seen, agreement);
}

static struct symptom_signature signature(const struct fault *fault)
{
    return (struct symptom_signature){
        .name = "device fault",
        .goes_by_message = !fault->kernel && is_assertion_message(fault->message),
        .place = fault_place_names[fault->place],
        .stack_place = fault->place,
    };
}

static struct symptom_description describe(const struct fault *fault)
{
    SCOPED(symptom_description) plain = signal_symptom.describe(fault);
    if (!fault->status)
        return TAKE(plain);

    g_autofree char *status = status_text(fault->status);
    return (struct symptom_description){
        .noun = "crash",
        .seen = g_strdup_printf("%s, reported as %s", plain.seen, status),
    };
}

const struct symptom device_fault_symptom = {symptom_observe_ending, same, signature, describe};
