#include "api/opencl/capture/capture.h"

#include "api/opencl/capture/arguments.h"
#include "api/opencl/capture/build_log.h"
#include "api/opencl/capture/callbacks.h"
#include "api/opencl/capture/device_faults.h"
#include "api/opencl/capture/devices.h"
#include "api/opencl/capture/extents.h"
#include "api/opencl/capture/loader.h"
#include "api/opencl/capture/objects.h"
#include "api/opencl/capture/readback.h"
#include "source/includes/pack.h"

enum {
    LONGEST_KERNEL_NAME = 1024
};

static const char *const setting_names[] = {
#define DRIVER_SETTING(name) name,
#include "api/opencl/table/driver_settings.def"
    NULL,
};

static void attach_kernel_names(struct pending_record *pending)
{
    size_t size;
    const cl_kernel *kernels =
        record_bytes(pending->record, clCreateKernelsInProgram_kernels, &size);
    SCOPED_PACK names = {0};

    for (size_t i = 0; i < size / sizeof *kernels; i++) {
        char name[LONGEST_KERNEL_NAME] = "";
        driver.clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
        pack_add_text(&names, name);
    }
    pending_attach(pending, ABOUT_KERNEL_NAMES, names.bytes, names.size);
}

static void note_results(struct pending_record *pending)
{
    const struct journal_record *record = pending->record;
    if (record->call == CALL_clCreateKernelsInProgram)
        attach_kernel_names(pending);
    else if (record->call == CALL_clGetDeviceIDs && record->words[clGetDeviceIDs_devices])
        devices_describe(*(const cl_device_id *)record->words[clGetDeviceIDs_devices]);
    else if (api_calls[record->call].result_kind == OBJECT_CONTEXT && record->result)
        devices_describe_context((cl_context)record->result);
}

const struct api_capture opencl_capture = {
    .settings = setting_names,
    .options_variable = "POCL_EXTRA_BUILD_FLAGS",
    .install = loader_request_layer,
    .attach = arguments_attach_own,
    .extent = extent_of_pointer,
    .interpose = callbacks_interpose,
    .note_results = note_results,
    .describe = objects_describe,
    .log_mapping = objects_log_image_write,
    .watch = callbacks_watch,
    .keep_order = readback_keep_order,
    .read_back = readback_memory,
    .seal = readback_seal,
    .find_storage = readback_find_storage,
    .read_build_log = build_log_read,
    .is_device_fault = device_faults_is_one,
};
