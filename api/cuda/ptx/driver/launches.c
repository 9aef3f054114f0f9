/* Launches, with the conditions that a GPU's driver puts on them. */
#include <fenv.h>
#include <stdio.h>

#include "api/cuda/ptx/driver/modules.h"
#include "api/cuda/ptx/driver/state.h"
#include "api/cuda/ptx/runtime/building.h"
#include "api/cuda/ptx/runtime/grid.h"

enum {
    DEFAULT_SHARED = 48 << 10,
    DEEPEST_BLOCK = 64,
    PARAMETER_ALIGNMENT = 256,
    LARGEST_PARAMETERS = 32764,
};

static bool has_valid_shape(const struct loaded_kernel *kernel,
                            const struct cuda_launch_config *config)
{
    const unsigned *grid = config->grid;
    const unsigned *block = config->block;
    uint64_t threads =
        (uint64_t)MIN(block[0], UINT16_MAX) * MIN(block[1], UINT16_MAX) * MIN(block[2], UINT16_MAX);
    uint64_t shared = kernel->translation.shared_size;
    return threads > 0 &&
           threads <= MIN(kernel->function->most_threads ?: UINT64_MAX, MOST_BLOCK_THREADS) &&
           block[2] <= DEEPEST_BLOCK && grid[0] > 0 && grid[0] <= INT32_MAX && grid[1] > 0 &&
           grid[1] <= UINT16_MAX && grid[2] > 0 && grid[2] <= UINT16_MAX &&
           shared <= DEFAULT_SHARED &&
           config->shared <= ((unsigned)kernel->most_dynamic_shared ?: DEFAULT_SHARED - shared);
}

/* Blocks run one after another, so they cannot wait for each other. */
static int check_attributes(const struct cuda_launch_config *config)
{
    bool has_one_block = config->grid[0] == 1 && config->grid[1] == 1 && config->grid[2] == 1;
    for (unsigned i = 0; i < config->attribute_count && !has_one_block; i++) {
        const struct cuda_launch_attribute *attribute = &config->attributes[i];
        if (attribute->id == LAUNCH_COOPERATIVE && attribute->value[0])
            return state_lack("lacks cooperative launches");
        if (attribute->id == LAUNCH_CLUSTER &&
            attribute->value[0] * attribute->value[1] * attribute->value[2] > 1)
            return state_lack("lacks clusters");
    }
    return 0;
}

/* A buffer that is too large is refused, and one that is too small leaves the rest as it was. */
static int gather_parameters(const struct loaded_kernel *kernel, void **given, void **extra,
                             char *buffer)
{
    size_t count = kernel->function->parameters.count;
    size_t size = kernel_parameter_offset(kernel, count);
    struct cuda_extra packed = cuda_read_extra(extra);
    if (size > LARGEST_PARAMETERS || (given && packed.buffer) ||
        (count > 0 && !given && !packed.buffer))
        return CODE_CUDA_ERROR_INVALID_VALUE;
    if (packed.size > (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t))
        return CODE_CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;

    if (packed.buffer)
        memcpy(buffer, packed.buffer, MIN(size, packed.size));
    for (size_t i = 0; given && i < count; i++)
        memcpy(buffer + kernel_parameter_offset(kernel, i), given[i],
               kernel->function->parameters.items[i].size);
    return 0;
}

/* The program's own traps and rounding are none of a kernel's. */
static int run(const struct loaded_kernel *kernel, const struct cuda_launch_config *config,
               char *buffer)
{
    g_autofree void **parameters = g_new(void *, kernel->function->parameters.count + 1);
    for (size_t i = 0; i < kernel->function->parameters.count; i++)
        parameters[i] = buffer + kernel_parameter_offset(kernel, i);

    struct running_launch launch = {
        .block = {.dynamic_size = config->shared, .variables = kernel->module->variables},
        .module = kernel->module->text,
        .kernel = kernel->function,
        .translation = &kernel->translation,
        .code = kernel->code,
        .parameters = parameters,
        .heap_size = device_heap_size(),
        .told_sites = kernel->told_sites,
    };
    memcpy(launch.block.size, config->block, sizeof launch.block.size);
    memcpy(launch.block.grid, config->grid, sizeof launch.block.grid);

    fenv_t own;
    fegetenv(&own);
    fesetenv(FE_DFL_ENV);
    ptx_run_grid(&launch);
    fesetenv(&own);
    fflush(stdout);

    g_autofree char *lack = launch.lack;
    if (cuda_status_is_sticky(launch.status))
        state_note_fault(launch.status);
    return lack ? state_lack("%s", lack) : cuda_status_is_sticky(launch.status) ? 0 : launch.status;
}

EXPORT(cuLaunchKernelEx, const struct cuda_launch_config *config, struct loaded_kernel *kernel,
       void **parameters, void **extra)
{
    static _Alignas(PARAMETER_ALIGNMENT) char buffer[LARGEST_PARAMETERS];
    LOCK_DRIVER;
    if (!kernel)
        return CODE_CUDA_ERROR_INVALID_HANDLE;

    int status = state_without_waiting()
                     ?: has_valid_shape(kernel, config) ? 0
                                                        : CODE_CUDA_ERROR_INVALID_VALUE;
    status = status ?: gather_parameters(kernel, parameters, extra, buffer);
    if (status != 0 || state_has_faulted())
        return status;

    g_autofree char *problem = NULL;
    kernel->code = kernel->code ?: kernel_build(kernel->translation.code->str, &problem);
    return !kernel->code ? state_lack("%s", problem) : check_attributes(config) ?: run(kernel, config, buffer);
}

EXPORT(cuLaunchKernel, struct loaded_kernel *kernel, unsigned grid_x, unsigned grid_y,
       unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
       uint64_t stream, void **parameters, void **extra)
{
    struct cuda_launch_config config = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared, stream, NULL, 0};
    return cuLaunchKernelEx(&config, kernel, parameters, extra);
}

/* PyCUDA still calls it, and then gives the shape with the launch too. */
EXPORT(cuFuncSetBlockShape, const struct loaded_kernel *kernel, unsigned x, unsigned y, unsigned z)
{
    struct cuda_launch_config config = {{1, 1, 1}, .block = {x, y, z}};
    if (!kernel)
        return CODE_CUDA_ERROR_INVALID_HANDLE;
    return has_valid_shape(kernel, &config) ? 0 : CODE_CUDA_ERROR_INVALID_VALUE;
}
