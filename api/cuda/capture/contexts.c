#include "api/cuda/capture/contexts.h"

#include "api/cuda/capture/assertions.h"
#include "api/cuda/capture/hooks.h"
#include "api/cuda/capture/progress.h"
#include "api/cuda/capture/shared_memory.h"
#include "api/cuda/table/device_description.h"
#include "collector/recorder/crash/crash.h"
#include "collector/recorder/entry/panics.h"
#include "collector/recorder/objects/devices.h"

enum {
    /* A device's number is no handle, and 0 is a valid one. */
    FIRST_DEVICE_HANDLE = 0x100,
    MOST_DEVICES = 64,
};

static PER_JOURNAL uint64_t primary_contexts[MOST_DEVICES];

uint64_t context_current(void)
{
    uint64_t context = 0;
    DRIVER(cuCtxGetCurrent, &context);
    return context;
}

static void describe_device(int number)
{
    struct journal_device answers = {.handle = FIRST_DEVICE_HANDLE + number, .api = API_CUDA};
    if (!devices_can_add(answers.handle))
        return;

    struct cuda_device device = cuda_describe_device(number);
    snprintf(answers.type, sizeof answers.type, "%s", device.type);
    snprintf(answers.platform, sizeof answers.platform, "%s", device.platform);
    snprintf(answers.platform_version, sizeof answers.platform_version, "%s",
             device.platform_version);
    snprintf(answers.name, sizeof answers.name, "%s", device.name);
    snprintf(answers.version, sizeof answers.version, "%s", device.version);
    snprintf(answers.driver_version, sizeof answers.driver_version, "%s", device.driver_version);
    answers.local_memory_size = device.shared_memory;
    answers.max_work_group_size = device.most_threads;
    answers.max_allocation_size = device.memory;
    answers.marks_progress = true;
    devices_add(&answers);
    panics_listen(NULL);
}

int hook_init(struct driver_call *call)
{
    static PER_JOURNAL atomic_bool has_started;
    if (has_started)
        return forward(call);

    crash_before_setup();
    int status = record_around(call, CALL_cuInit, ROW((unsigned)call->words[0]));
    crash_after_setup();

    has_started = status == 0;
    if (has_started) {
        describe_device(0);
        assertions_listen();
    }
    return status;
}

static int create(struct driver_call *call, call_id id, int device)
{
    int status = record_around(call, id, ROW(device));
    if (status == 0) {
        describe_device(device);
        assertions_listen();
    }
    return status;
}

int hook_context_create(struct driver_call *call)
{
    return create(call, CALL_cuCtxCreate, (int)call->words[2]);
}

int hook_context_create_with_parameters(struct driver_call *call)
{
    return create(call, CALL_cuCtxCreate, (int)call->words[3]);
}

int hook_context_create_with_affinity(struct driver_call *call)
{
    return create(call, CALL_cuCtxCreate, (int)call->words[4]);
}

/* Libraries retain it all the time, and only the first makes it. */
int hook_primary_retain(struct driver_call *call)
{
    unsigned device = call->words[1];
    if (device >= MOST_DEVICES || primary_contexts[device])
        return forward(call);

    int status = create(call, CALL_cuDevicePrimaryCtxRetain, (int)device);
    primary_contexts[device] = stored_by(call, 0, status);
    return status;
}

static void forget_objects(uint64_t context)
{
    static const enum object_kind kinds[] = {OBJECT_SVM, OBJECT_QUEUE, OBJECT_SAMPLER};
    LOCK_SCOPE;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        FOR_EACH_OBJECT (object, kinds[i]) {
            if (object->references > 0 && object->api == API_CUDA && object->owner == context)
                object_release(object);
        }
    }
    shared_memory_forget(context);
}

int hook_context_destroy(struct driver_call *call)
{
    progress_stop();
    int status = record_around(call, CALL_cuCtxDestroy, ROW(call->words[0]));
    if (status == 0)
        forget_objects(call->words[0]);
    return status;
}

int hook_primary_end(struct driver_call *call)
{
    unsigned device = call->words[0];
    int status = forward(call);
    unsigned flags;
    int is_active = true;
    if (status == 0 && device < MOST_DEVICES && primary_contexts[device])
        DRIVER(cuDevicePrimaryCtxGetState, device, &flags, &is_active);
    if (is_active)
        return notice_fault(status);

    uint64_t context = primary_contexts[device];
    primary_contexts[device] = 0;
    progress_stop();
    forget_objects(context);
    return record_done(call, CALL_cuCtxDestroy, ROW(context), 0, status);
}

int hook_context_limit(struct driver_call *call)
{
    uint64_t context = context_current();
    if (!is_live(context, OBJECT_CONTEXT))
        return forward(call);
    return record_around(call, CALL_cuCtxSetLimit,
                         ROW(context, (unsigned)call->words[0], call->words[1]));
}

int hook_context_wait(struct driver_call *call)
{
    return record_around(call, CALL_cuCtxSynchronize, ROW(0));
}
