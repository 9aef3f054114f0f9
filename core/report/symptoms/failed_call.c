/* The application gave up after a call returned an error. */
#include "core/report/symptoms/symptom.h"
#include "core/trace/api_model.h"
#include "core/trace/call_text.h"

/* A replay does not give up as the application did, so the status is all that there is to see. */
static bool observe(const struct fault *expected, const struct run_ending *run, struct fault *seen)
{
    if (!run->status)
        return symptom_observe_ending(expected, run, seen);

    *seen = fault_copy(expected);
    seen->status = run->status;
    return true;
}

/* An exported program may make the same request by another function. */
static bool same(const struct fault *expected, const struct fault *seen,
                 G_GNUC_UNUSED enum agreement agreement)
{
    return fault_is_failed_call(seen) && seen->status == expected->status;
}

/* Only a capture can be sure that a call failed before the application gave up. */
static struct symptom_signature signature(const struct fault *fault)
{
    struct symptom_signature signature = signal_symptom.signature(fault);
    if (!fault->signal)
        signature.name = "failure";
    signature.place = FAILED_CALL_PLACE;
    signature.stack_place = PLACE_APPLICATION;
    return signature;
}

static struct symptom_description describe(const struct fault *fault)
{
    g_autofree char *status = status_text(fault->status);
    g_autofree char *name = status_name(fault->status) ? g_strdup(status_name(fault->status))
                                                       : g_strdup_printf("%d", fault->status);

    struct symptom_description description = signal_symptom.describe(fault);
    if (!fault->signal) {
        description.noun = "failure";
        g_free(description.seen);
        description.seen = fault->exit_status
                               ? g_strdup_printf("exit status %d", fault->exit_status)
                               : g_strdup(description.noun);
    }
    description.sentence = g_strdup_printf("The program gave up after %s returned %s.",
                                           fault->call ?: "a call", status);
    description.title_end = g_strdup_printf(" after %s%s%.*s", name, fault->call ? " from " : "",
                                            LONGEST_TITLE_NAME, fault->call ?: "");
    return description;
}

const struct symptom failed_call_symptom = {observe, same, signature, describe};
