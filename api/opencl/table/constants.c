#include "api/opencl/table/constants.h"

#include <inttypes.h>

#include "api/opencl/table/types.h"
#include "core/base/scope.h"

struct constant {
    const char *name;
    int64_t number;
};

struct family {
    bool is_flags;
    const struct constant *constants;
};

/* clang-format off */
#define NAMED(name) {#name, name}
#define CONSTANTS(...) (const struct constant[]){__VA_ARGS__, {0}}

static const struct constant statuses[] = {
#include "api/opencl/table/statuses.def"
    {0},
};

static const struct constant enums[] = {
#include "api/opencl/table/enums.def"
    {0},
};

static const struct family families[] = {
    [CONSTANTS_NONE] = {false, (const struct constant[]){{0}}},
    [CONSTANTS_BOOL] = {false, CONSTANTS(NAMED(CL_FALSE), NAMED(CL_TRUE))},
    [CONSTANTS_ENUM] = {false, enums},
    [CONSTANTS_STATUS] = {false, statuses},
    [CONSTANTS_EXECUTION] = {false, CONSTANTS(
        NAMED(CL_COMPLETE), NAMED(CL_RUNNING), NAMED(CL_SUBMITTED), NAMED(CL_QUEUED))},
    [CONSTANTS_DEVICE_TYPE] = {true, CONSTANTS(
        NAMED(CL_DEVICE_TYPE_ALL), NAMED(CL_DEVICE_TYPE_DEFAULT), NAMED(CL_DEVICE_TYPE_CPU),
        NAMED(CL_DEVICE_TYPE_GPU), NAMED(CL_DEVICE_TYPE_ACCELERATOR),
        NAMED(CL_DEVICE_TYPE_CUSTOM))},
    [CONSTANTS_QUEUE_FLAGS] = {true, CONSTANTS(
        NAMED(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), NAMED(CL_QUEUE_PROFILING_ENABLE),
        NAMED(CL_QUEUE_ON_DEVICE), NAMED(CL_QUEUE_ON_DEVICE_DEFAULT))},
    [CONSTANTS_MEM_FLAGS] = {true, CONSTANTS(
        NAMED(CL_MEM_READ_WRITE), NAMED(CL_MEM_WRITE_ONLY), NAMED(CL_MEM_READ_ONLY),
        NAMED(CL_MEM_USE_HOST_PTR), NAMED(CL_MEM_ALLOC_HOST_PTR), NAMED(CL_MEM_COPY_HOST_PTR),
        NAMED(CL_MEM_HOST_WRITE_ONLY), NAMED(CL_MEM_HOST_READ_ONLY), NAMED(CL_MEM_HOST_NO_ACCESS),
        NAMED(CL_MEM_SVM_FINE_GRAIN_BUFFER), NAMED(CL_MEM_SVM_ATOMICS),
        NAMED(CL_MEM_KERNEL_READ_AND_WRITE))},
    [CONSTANTS_MAP_FLAGS] = {true, CONSTANTS(
        NAMED(CL_MAP_READ), NAMED(CL_MAP_WRITE), NAMED(CL_MAP_WRITE_INVALIDATE_REGION))},
    [CONSTANTS_MIGRATION_FLAGS] = {true, CONSTANTS(
        NAMED(CL_MIGRATE_MEM_OBJECT_HOST), NAMED(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))},
};
/* clang-format on */

const char *api_constant_name(enum api_constants family, int64_t number)
{
    for (const struct constant *known = families[family].constants; known->name; known++) {
        if (known->number == number)
            return known->name;
    }
    return NULL;
}

static char *flags_text(const struct constant *flags, uint64_t bits)
{
    GString *text = g_string_new(NULL);
    for (const struct constant *flag = flags; flag->name; flag++) {
        uint64_t mask = (uint64_t)flag->number;
        if ((bits & mask) == mask) {
            g_string_append_printf(text, "%s%s", text->len ? " | " : "", flag->name);
            bits &= ~mask;
        }
    }

    if (bits || text->len == 0)
        g_string_append_printf(text, "%s%#" PRIx64, text->len ? " | " : "", bits);
    return g_string_free(text, FALSE);
}

char *api_constant_text(enum api_constants family, uint64_t number)
{
    if (families[family].is_flags)
        return flags_text(families[family].constants, number);

    bool is_signed = family == CONSTANTS_STATUS || family == CONSTANTS_EXECUTION;
    const char *name = api_constant_name(family, is_signed ? (int32_t)number : (int64_t)number);
    if (name)
        return g_strdup(name);
    if (is_signed)
        return g_strdup_printf("%" PRId32, (int32_t)number);
    if (family == CONSTANTS_ENUM || number > INT64_MAX)
        return g_strdup_printf("%#" PRIx64, number);
    return g_strdup_printf("%" PRIu64, number);
}
