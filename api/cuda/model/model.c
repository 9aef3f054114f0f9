#include "api/cuda/model/model.h"

#include <inttypes.h>

#include "api/cuda/table/calls.h"

static const char *const settings[] = {
#define DRIVER_SETTING(name) name,
#include "api/cuda/table/driver_settings.def"
    NULL,
};

static const char *constant_name(enum api_constants family, int64_t number)
{
    static const struct {
        int number;
        const char *name;
    } statuses[] = {
#define STATUS(name, number) {number, #name},
#include "api/cuda/table/statuses.def"
    };

    if (family == CONSTANTS_BOOL)
        return number ? "true" : "false";
    for (size_t i = 0; family == CONSTANTS_STATUS && i < G_N_ELEMENTS(statuses); i++) {
        if (statuses[i].number == number)
            return statuses[i].name;
    }
    return NULL;
}

static char *constant_text(enum api_constants family, uint64_t number)
{
    return g_strdup(constant_name(family, (int64_t)number))
               ?: g_strdup_printf("%" PRId64, (int64_t)number);
}

static struct new_memory new_memory(const struct call *maker)
{
    return (struct new_memory){.form = FORM_REGION, .size = call_value(maker, MEANS_SIZE)->number};
}

static enum queue_order queue_order(const struct call *call)
{
    return call_has(call, EFFECT_CREATE) ? ORDER_KEPT : ORDER_UNCHANGED;
}

static const char *const object_words[] = {
    [OBJECT_QUEUE] = "stream", [OBJECT_PROGRAM] = "module", [OBJECT_SAMPLER] = "texture",
    [OBJECT_SVM] = "buf",      [OBJECT_CALLBACK] = NULL,
};

const struct api_model cuda_model = {
    .name = "CUDA",
    .words = {"thread", "block", "shared", "local", "allocation", true, object_words},
    .settings = settings,
    .has_one_address_space = true,
    .has_late_faults = true,
    .constant_name = constant_name,
    .constant_text = constant_text,
    .new_memory = new_memory,
    .queue_order = queue_order,
};
