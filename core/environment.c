#include "core/environment.h"

enum {
    VALUE_LIMIT = 64
};

/* Left out on purpose: caches, extra compiler flags, plugins, dumps, and the choice of device. */
static const char *const allowed_names[] = {
    "CL_CONFIG_CPU_FORCE_GLOBAL_MEM_SIZE",
    "CL_CONFIG_CPU_FORCE_LOCAL_MEM_SIZE",
    "CL_CONFIG_CPU_FORCE_MAX_MEM_ALLOC_SIZE",
    "CL_CONFIG_CPU_FORCE_PRIVATE_MEM_SIZE",
    "CL_CONFIG_CPU_FORCE_WORK_GROUP_SIZE",
    "CL_CONFIG_CPU_TARGET_ARCH",
    "CL_CONFIG_CPU_VECTORIZER_MODE",
    "CL_CONFIG_USE_VECTORIZER",
    "GPU_MAX_ALLOC_PERCENT",
    "GPU_MAX_HEAP_SIZE",
    "GPU_MAX_WORKGROUP_SIZE",
    "GPU_SINGLE_ALLOC_PERCENT",
    "LP_NATIVE_VECTOR_WIDTH",
    "LP_NUM_THREADS",
    "POCL_AFFINITY",
    "POCL_CPU_LOCAL_MEM_SIZE",
    "POCL_CPU_MAX_CU_COUNT",
    "POCL_FULL_REPLICATION_THRESHOLD",
    "POCL_MAX_PTHREAD_COUNT",
    "POCL_MAX_WORK_GROUP_SIZE",
    "POCL_MEMORY_LIMIT",
    "POCL_PTHREAD_MIN_THREADS",
    "POCL_SIGFPE_HANDLER",
    "POCL_WILOOPS_MAX_UNROLL_COUNT",
    "POCL_WORK_GROUP_METHOD",
    "POCL_WORK_GROUP_SPECIALIZATION",
    "RUSTICL_CL_VERSION",
    "RUSTICL_DEVICE_TYPE",
    "RUSTICL_FEATURES",
    NULL,
};

/* Numbers, words and lists of them: nothing that could be a path or a flag. */
static bool is_plain(const char *value)
{
    size_t length = strspn(value, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.,");
    return g_ascii_isalnum(value[0]) && value[length] == '\0' && length <= VALUE_LIMIT;
}

bool environment_is_allowed(const char *name, const char *value)
{
    return name && value && g_strv_contains(allowed_names, name) && is_plain(value);
}

void environment_keep_allowed(struct trace *trace, const char *const *variables)
{
    for (const char *const *name = allowed_names; *name; name++) {
        const char *value = g_environ_getenv((char **)variables, *name);
        if (environment_is_allowed(*name, value))
            *list_add(&trace->environment) = (struct pair){g_strdup(*name), g_strdup(value)};
    }
}
