#include "api/opencl/replay/replay.h"

#include "api/opencl/replay/adaptation.h"
#include "api/opencl/replay/arguments.h"
#include "api/opencl/replay/icd.h"
#include "api/opencl/replay/memory_copy.h"
#include "api/opencl/replay/support.h"
#include "api/opencl/table/device_fault.h"
#include "api/opencl/table/types.h"

static const char *const inherited_settings[] = {
    "LD_LIBRARY_PATH",
    "POCL_DEVICES",
    "RUSTICL_ENABLE",
    "CUDA_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
    NULL,
};

static const char *const cache_settings[] = {
    "XDG_CACHE_HOME",        "POCL_CACHE_DIR", "CUDA_CACHE_PATH",
    "MESA_SHADER_CACHE_DIR", "NEO_CACHE_DIR",  NULL,
};

/* Of the drivers for a processor, PoCL alone is slow to build. */
static char *user_cache_setting(void)
{
    g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "pocl", "kcache", NULL);
    g_autofree char *folder = g_canonicalize_filename(g_getenv("POCL_CACHE_DIR") ?: usual, NULL);
    return g_strconcat("POCL_CACHE_DIR=", folder, NULL);
}

static const char *fork_setting(const struct device *device)
{
    const char *driver = driver_name(&device->info);
    if (device_is_checker(device))
        return "OCLGRIND_NUM_THREADS=1";
    if (!device_is_processor(device) || device->index != 0)
        return NULL;
    if (g_strcmp0(driver, "PoCL") == 0)
        return "POCL_DEVICES=basic";
    return g_strcmp0(driver, "Intel") == 0 ? "" : NULL;
}

static const char *const *one_thread_settings(const struct device *device)
{
    static const struct {
        const char *driver;
        const char *settings[3];
    } drivers[] = {
        {"PoCL", {"POCL_MAX_PTHREAD_COUNT=1", "POCL_CPU_MAX_CU_COUNT=1"}},
        {"Intel", {"CL_CONFIG_CPU_TBB_NUM_WORKERS=1", "DPCPP_CPU_NUM_CUS=1"}},
        {"Rusticl", {"LP_NUM_THREADS=1"}},
        {"Oclgrind", {"OCLGRIND_NUM_THREADS=1"}},
    };

    bool is_gpu = g_strcmp0(device->info.type, "gpu") == 0 && !device_is_checker(device);
    for (size_t i = 0; i < G_N_ELEMENTS(drivers) && !is_gpu; i++) {
        if (g_strcmp0(driver_name(&device->info), drivers[i].driver) == 0)
            return drivers[i].settings;
    }
    return NULL;
}

static bool follows_cancellation(const struct trace *trace, uint64_t number, int status)
{
    FOR_EACH (call, trace->calls) {
        if ((*call)->began > number || (*call)->id != CALL_clSetUserEventStatus)
            continue;

        cl_int state = (cl_int)(*call)->arguments[clSetUserEventStatus_state].number;
        if (state < 0 && (state == status || status_may_follow_cancellation(status)))
            return true;
    }
    return false;
}

/* A cancelled user event and a released queue give some of the same codes. */
static bool is_device_fault(const struct script_builder *builder, const struct call *call,
                            int status)
{
    enum status_source source =
        call ? status_source_of(call->id, call_blocks(call)) : STATUS_OF_WAIT;
    if (!status_is_device_fault(status, source) ||
        follows_cancellation(builder->trace, call ? call->began : UINT64_MAX, status))
        return false;
    if (status != STATUS_INVALID_QUEUE || !call)
        return true;

    const struct value *queue = call_value(call, MEANS_QUEUE);
    return queue->kind == VALUE_OBJECT &&
           !model_ended_by(builder->model, queue->object, call->began);
}

static const struct kernel_debugger *debugger(const struct device *device)
{
    static const struct kernel_debugger gdb = {.program = "gdb"};
    return device_is_processor(device) && !device_is_checker(device) ? &gdb : NULL;
}

const struct api_replay opencl_replay = {
    .debugger = debugger,
    .find_drivers = icd_find_drivers,
    .read_driver_file = icd_read_file,
    .select_driver = icd_select_driver,
    .inherited_settings = inherited_settings,
    .cache_settings = cache_settings,
    .user_cache_setting = user_cache_setting,
    .fork_setting = fork_setting,
    .one_thread_settings = one_thread_settings,
    .debug_info_option = "-g",
    .unoptimized_option = "-cl-opt-disable",

    .fit = trace_fit,
    .adapt = call_adapt,
    .put_argument = arguments_put,
    .finish_queue = CALL_clFinish,
    .signal_event = CALL_clSetUserEventStatus,
    .copy_memory = memory_copy_add,

    .lacks_before = device_lacks_call,
    .lacks_after = device_lacks_after,
    .is_device_fault = is_device_fault,
};
