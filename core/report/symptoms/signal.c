/* The process got a fatal signal. */
#include <inttypes.h>

#include "core/base/definitions.h"
#include "core/report/symptoms/symptom.h"

static bool agree(const char *a, const char *b)
{
    return !a || !b || strcmp(a, b) == 0;
}

static bool is_in_window(const struct fault *fault, uint64_t call_number)
{
    return fault->kind == FAULT_DEVICE && fault->earliest_call_number &&
           call_number >= fault->earliest_call_number && call_number <= fault->call_number;
}

/* Only a window of launches may be known on either side, and then its last kernel is a guess. */
static bool kernels_agree(const struct fault *expected, const struct fault *seen)
{
    if (!expected->kernel || !seen->kernel || kernel_names_agree(expected->kernel, seen->kernel))
        return true;
    return is_in_window(expected, seen->call_number) ||
           (!expected->earliest_call_number && is_in_window(seen, expected->call_number));
}

static bool messages_agree(const struct fault *expected, const struct fault *seen,
                           enum agreement agreement)
{
    g_autofree char *first = message_essence(expected->message);
    g_autofree char *second = message_essence(seen->message);
    return agreement == AGREE_IN_EVERY_RUN ? strcmp(first ?: "", second ?: "") == 0
                                           : agree(first, second);
}

/* A driver may do a call's work on the calling thread or on its own. */
static bool places_agree(const struct fault *expected, const struct fault *seen)
{
    if (expected->place == PLACE_UNKNOWN || seen->place == PLACE_UNKNOWN)
        return expected->place != PLACE_APPLICATION;
    if (expected->place == seen->place)
        return expected->place != PLACE_CALL || agree(expected->call, seen->call);

    bool one_is_driver = expected->place == PLACE_DRIVER || seen->place == PLACE_DRIVER;
    return one_is_driver && (expected->place == PLACE_CALL || seen->place == PLACE_CALL);
}

static bool same(const struct fault *expected, const struct fault *seen, enum agreement agreement)
{
    if (seen->kind != FAULT_SIGNAL && seen->kind != FAULT_DEVICE)
        return false;

    /* Exit pulls the driver's data from under its threads, which then fail in any way. */
    if (expected->during_exit && seen->during_exit)
        return expected->place != PLACE_APPLICATION;

    bool same_ending = expected->signal == seen->signal ||
                       (fault_is_bad_access(expected) && fault_is_bad_access(seen));
    if (!same_ending || !places_agree(expected, seen))
        return false;

    bool is_exact = agreement == AGREE_IN_EVERY_RUN;
    if ((is_exact || expected->place == PLACE_COMPILER) &&
        !messages_agree(expected, seen, agreement))
        return false;
    return expected->place != PLACE_KERNEL ||
           (kernels_agree(expected, seen) && (!is_exact || expected->access == seen->access));
}

static struct symptom_signature signature(const struct fault *fault)
{
    /* Whether a panic ends in a signal depends on who called. */
    const char *name = fault->signal ? signal_name(fault->signal) : "crash";
    return (struct symptom_signature){
        .name = is_panic_message(fault->message) ? "panic" : name,
        .goes_by_message = true,
        .place = fault_place_names[fault->place],
        .stack_place = fault->place,
    };
}

static char *seen_text(const struct fault *fault)
{
    static const char *const accesses[] = {
        [ACCESS_UNKNOWN] = "at",
        [ACCESS_READ] = "on a read of",
        [ACCESS_WRITE] = "on a write to",
        [ACCESS_EXECUTE] = "on a jump to",
        [ACCESS_STACK_OVERFLOW] = "on a stack overflow at",
    };

    const char *name = fault_name(fault);
    if (fault_arithmetic_text(fault))
        return g_strdup_printf("%s (%s)", name, fault_arithmetic_text(fault));
    if (fault->access == ACCESS_PROTECTION)
        return g_strdup_printf("%s on a misaligned or impossible address", name);
    if (fault->has_address)
        return g_strdup_printf("%s %s address 0x%" PRIx64, name, accesses[fault->access],
                               fault->address);
    return g_strdup(name);
}

static struct symptom_description describe(const struct fault *fault)
{
    return (struct symptom_description){.noun = "crash", .seen = seen_text(fault)};
}

const struct symptom signal_symptom = {symptom_observe_ending, same, signature, describe};
