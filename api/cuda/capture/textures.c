/* Arrays, textures and surfaces. A kernel gets the last two as small numbers. */
#include "api/cuda/capture/hooks.h"
#include "collector/recorder/journal/peek.h"

/* These make handles of the numbers, which no pointer equals. */
#define TEXTURE_MARK (UINT64_C(1) << 61)
#define SURFACE_MARK (UINT64_C(1) << 60)

static int create_array(struct driver_call *call, const struct cuda_box_array *box)
{
    const uint64_t shape[ARRAY_SHAPE_ITEMS] = {box->width,  box->height,   box->depth,
                                               box->format, box->channels, box->flags};
    return record_around(call, CALL_cuArray3DCreate, ROW(shape));
}

int hook_plane_array_create(struct driver_call *call)
{
    struct cuda_plane_array plane;
    if (!peek(&plane, (const void *)call->words[1], sizeof plane))
        return forward(call);
    return create_array(call, &(struct cuda_box_array){plane.width, plane.height, 0, plane.format,
                                                       plane.channels, 0});
}

int hook_box_array_create(struct driver_call *call)
{
    struct cuda_box_array box;
    return peek(&box, (const void *)call->words[1], sizeof box) ? create_array(call, &box)
                                                                : forward(call);
}

int hook_texture_create(struct driver_call *call)
{
    int status = forward(call);
    if (status != 0)
        return notice_fault(status);

    struct cuda_resource resource = *(const struct cuda_resource *)call->words[1];
    if (resource.type == RESOURCE_LEVELS || call->words[3]) {
        record_foreign(call, "a texture with levels or a view");
        return status;
    }

    bool is_array = resource.type == RESOURCE_ARRAY;
    uint64_t number = stored_by(call, 0, status);
    uint64_t words[RESOURCE_WORDS] = {resource.type};
    if (!is_array)
        memcpy(&words[2], resource.rest, sizeof words - 2 * sizeof *words);
    return record_done(call, CALL_cuTexObjectCreate,
                       ROW(number, is_array ? resource.object : 0, is_array ? 0 : resource.object,
                           words, call->words[2]),
                       TEXTURE_MARK | number, status);
}

int hook_surface_create(struct driver_call *call)
{
    int status = forward(call);
    if (status != 0)
        return notice_fault(status);

    const struct cuda_resource *resource = (const struct cuda_resource *)call->words[1];
    uint64_t number = stored_by(call, 0, status);
    return record_done(call, CALL_cuSurfObjectCreate, ROW(number, resource->object),
                       SURFACE_MARK | number, status);
}

static int destroy(struct driver_call *call, uint64_t handle)
{
    return is_live(handle, OBJECT_SAMPLER) ? record_around(call, CALL_cuObjectDestroy, ROW(handle))
                                           : forward(call);
}

int hook_array_destroy(struct driver_call *call)
{
    return destroy(call, call->words[0]);
}

int hook_texture_destroy(struct driver_call *call)
{
    return destroy(call, TEXTURE_MARK | call->words[0]);
}

int hook_surface_destroy(struct driver_call *call)
{
    return destroy(call, SURFACE_MARK | call->words[0]);
}
