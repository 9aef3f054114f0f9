#include "api/opencl/worker/worker.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#include "api/opencl/table/constants.h"
#include "api/opencl/table/types.h"
#include "api/opencl/worker/driver.h"
#include "runner/worker/executor.h"
#include "runner/worker/loaded_script.h"

enum {
    FIRST_POLL_MICROSECONDS = 8,
    LONGEST_POLL_MICROSECONDS = 1000,
    LARGEST_FROM_HEAP = 32 << 20,
};

/* ---- Calls */

static int poll_event(cl_event event)
{
    for (int rest = FIRST_POLL_MICROSECONDS;; rest = MIN(2 * rest, LONGEST_POLL_MICROSECONDS)) {
        cl_int state = CL_COMPLETE;
        cl_int status =
            clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (status != CL_SUCCESS || state <= CL_COMPLETE)
            return status != CL_SUCCESS ? status : state;
        usleep(rest);
    }
}

/* No call tells how Oclgrind numbers a buffer. Its size, next to that, shows the layout is this. */
static int locate(uint64_t *to, const void *buffer, size_t size)
{
    const struct {
        void *dispatch;
        cl_context context;
        cl_mem parent;
        size_t address;
        size_t size;
    } *inside = buffer;

    if (inside && inside->size == size)
        *to = inside->address;
    return CL_SUCCESS;
}

/* clang-format off */
static any_function *functions[ACTION_COUNT] = {
#define API_CALL(name, ...) [CALL_##name] = ANY_FUNCTION(name),
#include "api/opencl/table/calls.def"
    [ACTION_POLL] = ANY_FUNCTION(poll_event),
    [ACTION_LOCATE] = ANY_FUNCTION(locate),
};
/* clang-format on */

static cl_int refuse(void)
{
    return CL_INVALID_OPERATION;
}

static bool open_device(unsigned index, struct driver *driver)
{
    if (!driver_open(index, driver))
        return false;

    for (call_id id = BEFORE_OPENCL_CALLS + 1; id < AFTER_OPENCL_CALLS; id++) {
        if (is_usm_call(id))
            functions[id] = driver_find_extension(driver, api_calls[id].name) ?: refuse;
    }
    return true;
}

static void keep_build_log(word program)
{
    size_t size = 0;
    cl_device_id device = (cl_device_id)loaded.slots[SLOT_DEVICE];
    if (program)
        clGetProgramBuildInfo((cl_program)program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);

    g_autofree char *log = g_malloc0(size + 1);
    if (size)
        clGetProgramBuildInfo((cl_program)program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    g_strlcat(loaded.progress->text, log, sizeof loaded.progress->text);
}

static bool is_build_failure(cl_int status)
{
    return status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE ||
           status == CL_LINK_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS;
}

/* What the allocator left there would pass for the application's pointers, and differ by run. */
static void clear_new_region(const struct step *step, const word *arguments, word region)
{
    size_t size = arguments[api_find_meaning(step->action, MEANS_SIZE)];
    cl_device_type type = 0;
    clGetDeviceInfo((cl_device_id)loaded.slots[SLOT_DEVICE], CL_DEVICE_TYPE, sizeof type, &type,
                    NULL);
    if ((type & CL_DEVICE_TYPE_CPU) && size <= LARGEST_FROM_HEAP)
        memset((void *)region, 0, size);
}

static int finish_call(const struct step *step, const word *arguments, word result, int status)
{
    if (step->action == CALL_clSVMAlloc && !result && step->result_slot != SLOT_UNUSED)
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;

    const struct api_call *api = &api_calls[step->action];
    if (api->result_kind == OBJECT_SVM && result)
        clear_new_region(step, arguments, result);
    if ((api->effects & EFFECT_BUILD) && is_build_failure(status))
        keep_build_log(api->result == RESULT_OBJECT ? result : arguments[0]);
    return status;
}

static const char *name_of_status(int status)
{
    return api_constant_name(CONSTANTS_STATUS, status);
}

/* ---- Callbacks */

static void on_context_error(const char *message, G_GNUC_UNUSED const void *details,
                             G_GNUC_UNUSED size_t size, void *user_data)
{
    fprintf(stderr, "%s\n", message);
    executor_run_callback(user_data);
}

static void on_object(G_GNUC_UNUSED void *object, void *user_data)
{
    executor_run_callback(user_data);
}

static void on_event(G_GNUC_UNUSED cl_event event, G_GNUC_UNUSED cl_int state, void *user_data)
{
    executor_run_callback(user_data);
}

static void on_svm_free(G_GNUC_UNUSED cl_command_queue queue, G_GNUC_UNUSED cl_uint count,
                        G_GNUC_UNUSED void **pointers, void *user_data)
{
    executor_run_callback(user_data);
}

static word callback(enum api_callback signature)
{
    if (signature == CALLBACK_CONTEXT_ERROR)
        return (uintptr_t)on_context_error;
    if (signature == CALLBACK_EVENT)
        return (uintptr_t)on_event;
    if (signature == CALLBACK_SVM_FREE)
        return (uintptr_t)on_svm_free;
    return (uintptr_t)on_object;
}

const struct api_worker opencl_worker = {
    .describe = driver_describe,
    .open = open_device,
    .warm_up = driver_warm_up,
    .functions = functions,
    .finish_call = finish_call,
    .callback = callback,
    .status_name = name_of_status,
};
