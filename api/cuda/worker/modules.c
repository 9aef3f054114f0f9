#include "api/cuda/worker/modules.h"

#include <glib.h>

#include "api/cuda/compile/nvrtc.h"
#include "api/cuda/worker/memory.h"
#include "runner/worker/loaded_script.h"
#include "stack/scopes.h"

/*
 * A module that this device cannot run is lacking only once one of its kernels is launched, as an
 * earlier kernel may fault first.
 */
struct module {
    word handle;
    char *lack; /* or NULL */
};

struct function {
    word handle;
    char *name;
    const struct module *module;
};

/* `ptx` can say which instruction it does not have. */
static int tell_lack(int status)
{
    const char *lack = NULL;
    if (status == CODE_CUDA_ERROR_NOT_SUPPORTED && DRIVER(ptxLastLack, &lack) == 0 && lack)
        cuda_tell(status, "%s", lack);
    return status;
}

static int load_source(word *handle, const char *source, const char *options)
{
    g_autofree char *ptx = NULL;
    g_autofree char *log = NULL;
    int major = 0;
    int minor = 0;
    DRIVER(cuDeviceGetAttribute, &major, DEVICE_MAJOR, cuda_device_number());
    DRIVER(cuDeviceGetAttribute, &minor, DEVICE_MINOR, cuda_device_number());

    int status = nvrtc_compile(source, options, 10 * major + minor, &ptx, &log);
    return status ? cuda_tell(status, "%s", log) : tell_lack(DRIVER(cuModuleLoadData, handle, ptx));
}

word module_load(const char *image, const char *ptx, unsigned count, const char **source,
                 const char *options, int *status)
{
    cuda_enter();
    char *log_end = strchr(loaded.progress->text, '\0');
    struct module module = {0};
    int code = image ? tell_lack(DRIVER(cuModuleLoadData, &module.handle, image))
                     : CODE_CUDA_ERROR_NO_BINARY_FOR_GPU;
    if (code != 0 && count > 0 && source)
        code = load_source(&module.handle, *source, options);
    if (code != 0 && ptx)
        code = tell_lack(DRIVER(cuModuleLoadData, &module.handle, ptx));

    bool is_lacking = code == CODE_CUDA_ERROR_NOT_SUPPORTED ||
                      (code == CODE_CUDA_ERROR_NO_BINARY_FOR_GPU && !image);
    if (is_lacking)
        module.lack = g_strdup(log_end);
    if (code == 0 || is_lacking)
        *log_end = '\0';
    return cuda_made((word)g_memdup2(&module, sizeof module), is_lacking ? 0 : code, status);
}

int module_unload(word module)
{
    cuda_enter();
    const struct module *known = (const struct module *)module;
    return known && known->lack ? 0 : DRIVER(cuModuleUnload, known ? known->handle : 0);
}

word module_function(word module, const char *name, int *status)
{
    cuda_enter();
    const struct module *known = (const struct module *)module;
    if (!known || !name)
        return cuda_made(0, CODE_CUDA_ERROR_INVALID_HANDLE, status);

    struct function function = {.name = g_strdup(name), .module = known};
    int code = known->lack ? 0 : DRIVER(cuModuleGetFunction, &function.handle, known->handle, name);
    return cuda_made((word)g_memdup2(&function, sizeof function), code, status);
}

word module_global(word module, const char *name, word size, int *status)
{
    cuda_enter();
    const struct module *known = (const struct module *)module;
    if (known && known->lack)
        return memory_allocate(0, size, status);

    word address = 0;
    int code = DRIVER(cuModuleGetGlobal_v2, &address, &size, known ? known->handle : 0, name);
    return cuda_made(address, code, status);
}

int function_set_attribute(word function, unsigned attribute, int value)
{
    cuda_enter();
    const struct function *known = (const struct function *)function;
    return known && known->module->lack
               ? 0
               : DRIVER(cuFuncSetAttribute, known ? known->handle : 0, attribute, value);
}

/* ---- Launches */

/* The work before it may have faulted, and then that is the outcome. */
static int refuse_launch(const struct function *function)
{
    int status = DRIVER(cuCtxSynchronize, 0);
    g_autofree char *name = demangle(function->name);
    if (status != 0)
        return status;
    if (*function->module->lack)
        return cuda_tell(CODE_CUDA_ERROR_NOT_SUPPORTED, "%s", function->module->lack);
    return cuda_tell(CODE_CUDA_ERROR_NOT_SUPPORTED, "has neither PTX nor source for kernel %s",
                     name);
}

int function_launch(word stream, word function, const word *grid, const word *block,
                    unsigned shared, word *arguments, word packed, const word *cluster,
                    unsigned cooperative)
{
    cuda_enter();
    const struct function *known = (const struct function *)function;
    if (!known || !grid || !block)
        return CODE_CUDA_ERROR_INVALID_HANDLE;
    if (known->module->lack)
        return refuse_launch(known);

    struct cuda_launch_attribute attributes[2] = {0};
    struct cuda_launch_config config = {
        {grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]}, shared, stream, attributes, 0};
    if (cluster)
        attributes[config.attribute_count++] =
            (struct cuda_launch_attribute){LAUNCH_CLUSTER, 0, {cluster[0], cluster[1], cluster[2]}};
    if (cooperative)
        attributes[config.attribute_count++] =
            (struct cuda_launch_attribute){LAUNCH_COOPERATIVE, 0, {true}};

    word *pointers = arguments && arguments[0] ? arguments + 1 + arguments[0] : NULL;
    word extra[] = {EXTRA_BUFFER, pointers ? *pointers : 0, EXTRA_BUFFER_SIZE, (word)&packed, 0};
    return tell_lack(DRIVER(cuLaunchKernelEx, &config, known->handle, packed ? NULL : pointers,
                            packed ? extra : NULL));
}
