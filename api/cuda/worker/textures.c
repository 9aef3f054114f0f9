#include "api/cuda/worker/textures.h"

#include <glib.h>

enum {
    MOST_OBJECTS = 1 << 16
};

word array_create(const word *shape, int *status)
{
    cuda_enter();
    word array = 0;
    struct cuda_box_array box = {shape[ARRAY_WIDTH],  shape[ARRAY_HEIGHT],   shape[ARRAY_DEPTH],
                                 shape[ARRAY_FORMAT], shape[ARRAY_CHANNELS], shape[ARRAY_FLAGS]};
    int code = DRIVER(cuArray3DCreate_v2, &array, &box);
    return cuda_made(array, code, status);
}

int array_fill(word array, G_GNUC_UNUSED word part, const word *origin, const word *shape,
               G_GNUC_UNUSED word extent, word host, word device)
{
    struct cuda_box_copy copy = {
        .from = {.type = host ? MEMORY_TYPE_HOST : MEMORY_TYPE_DEVICE,
                 .host = host,
                 .device = device,
                 .pitch = shape[COPY_FROM_PITCH],
                 .height = shape[COPY_FROM_HEIGHT]},
        .to = {origin[0], origin[1], origin[2], .type = MEMORY_TYPE_ARRAY, .array = array},
        shape[COPY_WIDTH],
        shape[COPY_HEIGHT],
        shape[COPY_DEPTH],
    };
    cuda_enter();
    return DRIVER(cuCtxSynchronize, 0) ?: DRIVER(cuMemcpy3D_v2, &copy);
}

static int create_one(word *number, const struct cuda_resource *resource,
                      const struct cuda_sampling *sampling)
{
    return sampling ? DRIVER(cuTexObjectCreate, number, resource, sampling, 0)
                    : DRIVER(cuSurfObjectCreate, number, resource);
}

static void destroy_one(word number, const struct cuda_sampling *sampling)
{
    if (sampling)
        DRIVER(cuTexObjectDestroy, number);
    else
        DRIVER(cuSurfObjectDestroy, number);
}

/*
 * Kernels get the number among their arguments, where it cannot be told from any other. The driver
 * gives the lowest that is free, so others are made until it gives the one that is wanted.
 */
static word create_as(word wanted, const struct cuda_resource *resource,
                      const struct cuda_sampling *sampling, int *status)
{
    cuda_enter();
    DRIVER(cuCtxSynchronize, 0);
    destroy_one(wanted, sampling);

    word number = 0;
    int code = 0;
    for (int made = 0; made < MOST_OBJECTS && code == 0 && number < wanted; made++)
        code = create_one(&number, resource, sampling);
    if (code == 0 && number != wanted)
        code = cuda_tell(CODE_CUDA_ERROR_NOT_SUPPORTED,
                         "cannot give a texture the number that it had");
    return cuda_made(number, code, status);
}

word texture_create(word number, word array, word memory, const word *resource,
                    const word *sampling, int *status)
{
    struct cuda_resource whole_resource = {0};
    struct cuda_sampling whole_sampling = {0};
    memcpy(&whole_resource, resource, RESOURCE_WORDS * sizeof *resource);
    memcpy(&whole_sampling, sampling, SAMPLING_WORDS * sizeof *sampling);
    whole_resource.object = array ?: memory;
    return create_as(number, &whole_resource, &whole_sampling, status);
}

word surface_create(word number, word array, int *status)
{
    return create_as(number, &(struct cuda_resource){RESOURCE_ARRAY, .object = array}, NULL,
                     status);
}
