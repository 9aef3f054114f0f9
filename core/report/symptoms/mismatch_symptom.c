/* A launch gave other results on one device than on others. */
#include "core/report/symptoms/symptom.h"

static bool observe(const struct fault *expected, const struct run_ending *run, struct fault *seen)
{
    if (!run->has_wrong_results)
        return symptom_observe_ending(expected, run, seen);

    *seen = fault_copy(expected);
    return true;
}

/* Which element goes wrong, and how, is chance in a race and changes as a program shrinks. */
static bool same(const struct fault *expected, const struct fault *seen,
                 G_GNUC_UNUSED enum agreement agreement)
{
    return seen->kind == FAULT_MISMATCH && g_strcmp0(expected->kernel, seen->kernel) == 0;
}

static struct symptom_signature signature(const struct fault *fault)
{
    return (struct symptom_signature){
        .name = "mismatch",
        .place = fault_place_names[fault->place],
        .stack_place = fault->place,
    };
}

static bool has_same_value(const struct device_value *first, const struct device_value *second)
{
    return first->is_expected == second->is_expected && g_strcmp0(first->value, second->value) == 0;
}

/* "64 on pocl and intel", for the first device that has a value; NULL for the later ones. */
static char *value_phrase(const struct mismatch *mismatch, const struct device_value *device)
{
    SCOPED(string_list) names = {0};
    FOR_EACH (other, mismatch->values) {
        if (has_same_value(device, other) && other < device)
            return NULL;
        if (has_same_value(device, other))
            string_list_add(&names, "%s", other->device ?: "a device");
    }

    g_autofree char *devices = string_list_in_prose(&names);
    const char *withheld = device->is_expected ? "as expected" : "different";
    return g_strdup_printf("%s on %s", device->value ?: withheld, devices);
}

static char *values_sentence(const struct fault *fault)
{
    enum {
        MOST_DEVICES = 32
    };
    const struct mismatch *mismatch = &fault->mismatch;
    if (mismatch->values.count == 0 || mismatch->values.count > MOST_DEVICES)
        return NULL;

    GString *sentence = g_string_new(NULL);
    g_string_printf(sentence, "After kernel %s it is", fault->kernel ?: "?");
    FOR_EACH (device, mismatch->values) {
        g_autofree char *phrase = value_phrase(mismatch, device);
        if (phrase)
            g_string_append_printf(sentence, "%s %s", device == mismatch->values.items ? "" : ";",
                                   phrase);
    }
    g_string_append_c(sentence, '.');
    return g_string_free(sentence, FALSE);
}

static struct symptom_description describe(const struct fault *fault)
{
    return (struct symptom_description){
        .noun = "mismatch",
        .seen = mismatch_text(&fault->mismatch),
        .sentence = values_sentence(fault),
    };
}

const struct symptom mismatch_symptom = {observe, same, signature, describe};
