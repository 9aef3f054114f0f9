/* The application gave up after a compiler refused its source. */
#include "core/report/symptoms/build_log.h"
#include "core/report/symptoms/symptom.h"

static bool observe(const struct fault *expected, const struct run_ending *run, struct fault *seen)
{
    if (!failed_call_symptom.observe(expected, run, seen))
        return false;
    if (run->status)
        fault_set_build_log(seen, run->build_log);
    return true;
}

/* Compilers word one mistake in different ways, and the slightest edit can make a new one. */
static bool same(const struct fault *expected, const struct fault *seen, enum agreement agreement)
{
    if (!failed_call_symptom.same(expected, seen, agreement))
        return false;
    if (agreement == AGREE_ACROSS_DEVICES || !expected->build_error)
        return true;

    g_autofree char *first = message_essence(expected->build_error);
    g_autofree char *second = message_essence(seen->build_error);
    return g_strcmp0(first, second) == 0 && seen->build_error_count <= expected->build_error_count;
}

/* A program that aborts is bucketed by its abort, whatever the compiler said. */
static struct symptom_signature signature(const struct fault *fault)
{
    struct symptom_signature signature = failed_call_symptom.signature(fault);
    if (!fault->signal) {
        signature.name = "failed build";
        signature.detail = fault->build_error;
    }
    return signature;
}

static struct symptom_description describe(const struct fault *fault)
{
    struct symptom_description description = failed_call_symptom.describe(fault);
    if (!fault->build_error)
        return description;

    g_free(description.sentence);
    description.sentence = g_strdup_printf(
        "The program gave up after the compiler refused its source: %s.", fault->build_error);
    if (!fault->signal) {
        g_free(description.title_end);
        description.title_end = g_strdup_printf(": %.*s", LONGEST_TITLE_NAME, fault->build_error);
    }
    return description;
}

const struct symptom failed_build_symptom = {observe, same, signature, describe};
