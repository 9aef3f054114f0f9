/* Nothing went wrong that the recorder saw: the user or the program asked for the report. */
#include "core/report/symptoms/symptom.h"

static bool same(G_GNUC_UNUSED const struct fault *expected, G_GNUC_UNUSED const struct fault *seen,
                 G_GNUC_UNUSED enum agreement agreement)
{
    return false;
}

static struct symptom_signature signature(const struct fault *fault)
{
    return (struct symptom_signature){.name = "report on request",
                                      .place = fault_place_names[fault->place]};
}

static struct symptom_description describe(const struct fault *fault)
{
    return (struct symptom_description){
        .noun = "run",
        .seen = fault->exit_status
                    ? g_strdup_printf("none, but the exit status was %d", fault->exit_status)
                    : g_strdup("none"),
        .sentence = g_strdup("The report was asked for."),
    };
}

const struct symptom requested_symptom = {symptom_observe_ending, same, signature, describe};
