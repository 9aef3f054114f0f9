#include "api/cuda/capture/functions.h"

#include <stdlib.h>

#include "api/cuda/capture/images.h"
#include "api/cuda/capture/modules.h"

static const struct journal_record *maker_of(uint64_t handle)
{
    return object_saved_call(objects_find_live(handle, OBJECT_KERNEL), CALL_cuModuleGetFunction);
}

static void mark_as_kernel(uint64_t handle)
{
    LOCK_SCOPE;
    struct live_object *function = objects_find_live(handle, OBJECT_KERNEL);
    if (function)
        function->kernel.is_unbound = true;
}

/* Libraries look for names that may be missing, and ask for the same function again and again. */
static int note_function(struct driver_call *call, uint64_t module, const char *name,
                         uint64_t handle, int status)
{
    if (is_live(handle, OBJECT_KERNEL))
        return status;
    return record_done(call, CALL_cuModuleGetFunction, ROW(module_known(module), name), handle,
                       status);
}

int hook_get_function(struct driver_call *call)
{
    int status = forward(call);
    return note_function(call, call->words[1], (const char *)call->words[2],
                         stored_by(call, 0, status), status);
}

int hook_get_kernel(struct driver_call *call)
{
    int status = hook_get_function(call);
    mark_as_kernel(stored_by(call, 0, status));
    return status;
}

static bool has_name(const struct live_object *function, const char *name)
{
    size_t size = 0;
    const struct journal_record *maker = object_saved_call(function, CALL_cuModuleGetFunction);
    const char *own = maker ? record_bytes(maker, cuModuleGetFunction_name, &size) : NULL;
    return own && size == strlen(name) && memcmp(own, name, size) == 0;
}

/* A graph tells of a library's kernel by the function that it is in this context. Else 0. */
static uint64_t library_of_function(uint64_t handle, const char *name)
{
    enum {
        MOST_NAMESAKES = 16
    };
    uint64_t kernels[MOST_NAMESAKES];
    size_t count = 0;
    {
        LOCK_SCOPE;
        FOR_EACH_OBJECT (kernel, OBJECT_KERNEL) {
            if (count < MOST_NAMESAKES && kernel->references > 0 && kernel->kernel.is_unbound &&
                has_name(kernel, name))
                kernels[count++] = kernel->handle;
        }
    }

    uint64_t function = 0;
    uint64_t library = 0;
    for (size_t i = 0; i < count && !library; i++) {
        if (DRIVER(cuKernelGetFunction, &function, kernels[i]) == 0 && function == handle)
            DRIVER(cuKernelGetLibrary, &library, kernels[i]);
    }
    return library;
}

/* For a handle that came from a function with no hook. */
static void learn_function(struct driver_call *call, uint64_t handle)
{
    uint64_t module = 0;
    const char *name = NULL;
    if (!handle || is_live(handle, OBJECT_KERNEL))
        return;

    bool is_kernel = DRIVER(cuKernelGetLibrary, &module, handle) == 0 &&
                     is_live(module, OBJECT_PROGRAM) && DRIVER(cuKernelGetName, &name, handle) == 0;
    if (!is_kernel && (DRIVER(cuFuncGetModule, &module, handle) != 0 ||
                       DRIVER(cuFuncGetName, &name, handle) != 0))
        return;

    if (!is_live(module_known(module), OBJECT_PROGRAM))
        module = library_of_function(handle, name) ?: module;
    if (!is_live(module_known(module), OBJECT_PROGRAM)) {
        record_foreign(call, "a kernel of the driver's own");
        record_done(call, CALL_cuModuleLoadData, ROW(0), module, 0);
    }
    note_function(call, module, name, handle, 0);
    if (is_kernel)
        mark_as_kernel(handle);
}

int hook_kernel_function(struct driver_call *call)
{
    uint64_t library = 0;
    const char *name = NULL;
    int status = forward(call);
    if (status != 0 || DRIVER(cuKernelGetLibrary, &library, call->words[1]) != 0 ||
        DRIVER(cuKernelGetName, &name, call->words[1]) != 0)
        return notice_fault(status);
    return note_function(call, library, name, stored_by(call, 0, status), status);
}

static int set_attribute(struct driver_call *call, uint64_t function, unsigned attribute, int value)
{
    learn_function(call, function);
    return record_around(call, CALL_cuFuncSetAttribute, ROW(function, attribute, value));
}

int hook_function_attribute(struct driver_call *call)
{
    return set_attribute(call, call->words[0], call->words[1], (int)call->words[2]);
}

int hook_kernel_attribute(struct driver_call *call)
{
    return set_attribute(call, call->words[2], call->words[0], (int)call->words[1]);
}

/* ---- Parameters */

/* Asking past the last parameter is how their number is found. False where the driver cannot tell.
 */
static bool ask_layout(uint64_t handle, bool is_unbound, struct parameter_layout *layout)
{
    for (; layout->count < MOST_PARAMETERS; layout->count++) {
        size_t offset = 0;
        size_t size = 0;
        int status = is_unbound
                         ? DRIVER(cuKernelGetParamInfo, handle, layout->count, &offset, &size)
                         : DRIVER(cuFuncGetParamInfo, handle, layout->count, &offset, &size);
        if (status != 0 || offset + size > LARGEST_PARAMETERS)
            return status == CODE_CUDA_ERROR_INVALID_VALUE;

        layout->places[layout->count] = (struct parameter_place){offset, size};
        layout->size = offset + size;
    }
    return false;
}

static bool is_in_focus(uint64_t handle)
{
    const char *wanted = secure_getenv(FOCUS_VARIABLE);
    return wanted && has_name(objects_find_live(handle, OBJECT_KERNEL), wanted);
}

static bool has_portable_code(uint64_t handle)
{
    const struct journal_record *maker = maker_of(handle);
    const struct live_object *module =
        maker ? objects_find(record_word(maker, MEANS_PROGRAM), OBJECT_PROGRAM) : NULL;
    const struct journal_record *load = object_saved_call(module, CALL_cuModuleLoadData);
    return load && (load->words[cuModuleLoadData_ptx] || load->words[cuModuleLoadData_source] ||
                    image_kept_has_ptx(load, cuModuleLoadData_image));
}

static void learn_layout(uint64_t handle, bool is_unbound)
{
    uint64_t space[1 + MOST_PARAMETERS * sizeof(struct parameter_place) / sizeof(uint64_t)] = {0};
    struct parameter_layout *layout = (struct parameter_layout *)space;
    bool is_told = ask_layout(handle, is_unbound, layout);

    LOCK_SCOPE;
    struct live_object *function = objects_find_live(handle, OBJECT_KERNEL);
    if (!function || function->kernel.is_described)
        return;

    struct kernel_state *state = &function->kernel;
    state->is_described = true;
    state->is_in_focus = is_in_focus(handle);
    state->is_portable = has_portable_code(handle);
    state->layout_size = parameter_layout_size(layout->count);
    state->layout = is_told ? arena_take_cell(state->layout_size) : NULL;
    if (state->layout)
        memcpy(state->layout, layout, state->layout_size);
}

static bool count_launch(uint64_t handle, struct launched_function *launched, bool *is_unbound)
{
    LOCK_SCOPE;
    struct live_object *function = objects_find_live(handle, OBJECT_KERNEL);
    *is_unbound = function && function->kernel.is_unbound;
    if (!function || !function->kernel.is_described)
        return false;

    struct kernel_state *state = &function->kernel;
    *launched = (struct launched_function){state->layout, state->launches++, state->is_in_focus,
                                           state->is_portable};
    return true;
}

struct launched_function function_launched(struct driver_call *call, uint64_t handle)
{
    struct launched_function launched = {0};
    bool is_unbound = false;
    if (count_launch(handle, &launched, &is_unbound))
        return launched;

    learn_function(call, handle);
    count_launch(handle, &launched, &is_unbound);
    if (is_live(handle, OBJECT_KERNEL))
        learn_layout(handle, is_unbound);
    count_launch(handle, &launched, &is_unbound);
    return launched;
}
