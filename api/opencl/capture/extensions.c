#include "api/opencl/capture/extensions.h"

#include "api/opencl/capture/driver.h"
#include "collector/recorder/attachments/host_writes.h"
#include "collector/recorder/calls/foreign.h"
#include "collector/recorder/objects/objects.h"

static int row_for(const char *name)
{
    if (strcmp(name, "clCreateProgramWithILKHR") == 0)
        return CALL_clCreateProgramWithIL;
    if (strcmp(name, "clCreateCommandQueueWithPropertiesKHR") == 0)
        return CALL_clCreateCommandQueueWithProperties;

    int row = api_find_call(name);
    return is_usm_call(row) ? row : API_NONE;
}

/* Queries change nothing, and a loader's own functions are not the application's business. */
static bool is_harmless(const char *name)
{
    return strncmp(name, "clGet", strlen("clGet")) == 0 ||
           strncmp(name, "clIcd", strlen("clIcd")) == 0 || strncmp(name, "cl", strlen("cl")) != 0;
}

static void narrow_words(const struct invocation *call)
{
    uint64_t *words = call->words;
    switch (call->id) {
#define NARROW(call, type, name, ...) (words[call##_##name] = (uint64_t)(type)words[call##_##name])
#define API_CALL(name, version, effects, result, ...)                                              \
    case CALL_##name:                                                                              \
        API_EACH(NARROW, name, __VA_ARGS__);                                                       \
        return;
#include "api/opencl/table/usm_calls.def"
    default:
        return;
    }
}

/* The host stores into USM with no map, so a copy may be the first command to meet those bytes. */
static void note_host_writes(struct thread *thread, const struct invocation *call,
                             enum api_meaning side)
{
    int position = api_find_meaning(call->id, side);
    if (position == API_NONE)
        return;

    LOCK_SCOPE;
    struct live_object *region = objects_find_svm(call->words[position]);
    if (region)
        host_writes_before_use(thread, region);
}

static uint64_t record_extension(struct thread *thread, const struct invocation *call)
{
    narrow_words(call);
    note_host_writes(thread, call, MEANS_FROM);
    note_host_writes(thread, call, MEANS_TO);
    return calls_record(thread, call);
}

void *extensions_wrap(const char *name, void *function)
{
    bool is_recorded = name && function && !is_harmless(name);
    return is_recorded ? foreign_wrap(name, function, row_for(name), record_extension) : function;
}

static void note_indirect_access(uint64_t handle)
{
    LOCK_SCOPE;
    struct live_object *kernel = objects_find_live(handle, OBJECT_KERNEL);
    if (kernel)
        kernel->kernel.reaches_any_svm = true;
}

uint64_t extensions_set_kernel_info(struct thread *thread, const struct invocation *call)
{
    uint64_t name = call->words[clSetKernelExecInfo_name];
    if (is_usm_setting(name) || name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
        note_indirect_access(call->words[clSetKernelExecInfo_kernel]);
    return calls_record(thread, call);
}
