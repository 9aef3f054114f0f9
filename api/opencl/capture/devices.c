#include "api/opencl/capture/devices.h"

#include <stdio.h>
#include <string.h>

#include "api/opencl/capture/device_faults.h"
#include "collector/recorder/entry/panics.h"
#include "collector/recorder/objects/devices.h"

#define ASK(function, object, name, answer) function(object, name, sizeof(answer), &(answer), NULL)

static void ask_driver(cl_device_id device, struct journal_device *answers)
{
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

static const char *type_name(cl_device_type type)
{
    if (type & CL_DEVICE_TYPE_GPU)
        return "gpu";
    if (type & CL_DEVICE_TYPE_CPU)
        return "cpu";
    return type ? "accelerator" : "";
}

static bool is_from(const struct journal_device *device, const char *platform)
{
    return strncmp(device->platform, platform, strlen(platform)) == 0;
}

void devices_describe(cl_device_id device)
{
    struct journal_device answers = {.handle = (uint64_t)device};
    if (!devices_can_add(answers.handle))
        return;

    cl_device_type type = 0;
    ASK(driver.clGetDeviceInfo, device, CL_DEVICE_TYPE, type);
    ask_driver(device, &answers);
    snprintf(answers.type, sizeof answers.type, "%s", type_name(type));
    answers.is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;

    /* Rusticl calls back only after a whole batch of commands, and a GPU's driver at its leisure.
     */
    bool is_pocl = is_from(&answers, "Portable Computing Language");
    answers.calls_back_at_once = answers.is_cpu && (is_pocl || is_from(&answers, "Intel"));
    answers.takes_extra_options = is_pocl;

    /* A driver's objects start with its table of functions. */
    panics_listen(is_from(&answers, "rusticl") ? *(const void **)device : NULL);
    devices_add(&answers);
    device_faults_listen();
}

void devices_describe_context(cl_context context)
{
    cl_device_id devices[JOURNAL_DEVICES] = {0};
    ASK(driver.clGetContextInfo, context, CL_CONTEXT_DEVICES, devices);
    for (int i = 0; i < JOURNAL_DEVICES && devices[i]; i++)
        devices_describe(devices[i]);
}
