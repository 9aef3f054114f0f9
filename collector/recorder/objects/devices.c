#include "collector/recorder/objects/devices.h"

static const struct journal_device *find(uint64_t handle)
{
    const struct journal *journal = session.journal;
    for (uint32_t i = 0; i < journal->device_count; i++) {
        if (journal->devices[i].handle == handle)
            return &journal->devices[i];
    }
    return NULL;
}

#define ASK(function, object, name, answer) function(object, name, sizeof(answer), &(answer), NULL)

static void ask_driver(cl_device_id device, struct journal_device *answers)
{
    ASK(driver.clGetDeviceInfo, device, CL_DEVICE_TYPE, answers->type);
    ASK(driver.clGetDeviceInfo, device, CL_DEVICE_NAME, answers->name);
    ASK(driver.clGetDeviceInfo, device, CL_DEVICE_VERSION, answers->version);
    ASK(driver.clGetDeviceInfo, device, CL_DRIVER_VERSION, answers->driver_version);
    ASK(driver.clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS, answers->extensions);
    ASK(driver.clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE, answers->local_memory_size);
    ASK(driver.clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE,
        answers->max_work_group_size);
    ASK(driver.clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, answers->max_allocation_size);

    cl_platform_id platform = NULL;
    if (ASK(driver.clGetDeviceInfo, device, CL_DEVICE_PLATFORM, platform) == CL_SUCCESS) {
        ASK(driver.clGetPlatformInfo, platform, CL_PLATFORM_NAME, answers->platform);
        ASK(driver.clGetPlatformInfo, platform, CL_PLATFORM_VERSION, answers->platform_version);
    }
}

void devices_describe(cl_device_id device)
{
    struct journal *journal = session.journal;
    if (find((uint64_t)device) || journal->device_count == JOURNAL_DEVICES)
        return;

    struct journal_device answers = {.handle = (uint64_t)device};
    ask_driver(device, &answers);

    LOCK_SCOPE;
    if (!find(answers.handle) && journal->device_count < JOURNAL_DEVICES) {
        journal->devices[journal->device_count] = answers;
        journal->device_count++;
    }
}

void devices_describe_context(cl_context context)
{
    cl_device_id devices[JOURNAL_DEVICES] = {0};
    ASK(driver.clGetContextInfo, context, CL_CONTEXT_DEVICES, devices);
    for (int i = 0; i < JOURNAL_DEVICES && devices[i]; i++)
        devices_describe(devices[i]);
}

bool devices_is_cpu(uint64_t device)
{
    const struct journal_device *described = find(device);
    return described && (described->type & CL_DEVICE_TYPE_CPU);
}
