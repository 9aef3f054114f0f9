#include "api/opencl/shrink/shrinking.h"

#include <inttypes.h>

#include "api/opencl/shrink/module.h"
#include "api/opencl/table/calls.h"
#include "api/opencl/table/image.h"

/* ---- Ranges */

static char *group_id_text(const struct launch *launch, int dimension)
{
    uint64_t offset = launch->offset[dimension];
    g_autofree char *within =
        offset ? g_strdup_printf("(get_global_id(%d) - %" PRIu64 ")", dimension, offset)
               : g_strdup_printf("get_global_id(%d)", dimension);

    uint64_t local = launch->local[dimension];
    return local > 1 ? g_strdup_printf("(%s / %" PRIu64 ")", within, local)
                     : g_steal_pointer(&within);
}

static char *whole_range_query(const struct launch *launch, const struct range *part,
                               const char *function, int dimension)
{
    if (dimension >= launch->dimensions)
        return NULL;

    uint64_t global = launch->global[dimension];
    bool is_moved = !part || part->offset[dimension] != launch->offset[dimension];
    bool is_shorter = !part || part->global[dimension] != global;

    if (is_moved && strcmp(function, "get_group_id") == 0)
        return group_id_text(launch, dimension);
    if (is_moved && strcmp(function, "get_global_offset") == 0)
        return g_strdup_printf("%" PRIu64 "UL", launch->offset[dimension]);
    if (is_shorter && strcmp(function, "get_global_size") == 0)
        return g_strdup_printf("%" PRIu64 "UL", global);
    if (is_shorter && strcmp(function, "get_num_groups") == 0)
        return g_strdup_printf("%" PRIu64 "UL", global / MAX(launch->local[dimension], 1));
    return NULL;
}

/* ---- Images */

static int described_side(uint64_t type, int dimension)
{
    static const int plain[] = {IMAGE_WIDTH, IMAGE_HEIGHT, IMAGE_DEPTH};
    switch (type) {
    case CL_MEM_OBJECT_IMAGE1D:
        return dimension == 0 ? IMAGE_WIDTH : API_NONE;
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
        return (int[]){IMAGE_WIDTH, IMAGE_ARRAY_SIZE, API_NONE}[dimension];
    case CL_MEM_OBJECT_IMAGE2D:
        return dimension < 2 ? plain[dimension] : API_NONE;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
        return dimension < 2 ? plain[dimension] : IMAGE_ARRAY_SIZE;
    default:
        return type == CL_MEM_OBJECT_IMAGE3D ? plain[dimension] : API_NONE;
    }
}

/* The maker's number for that side, or NULL. */
static const struct value *image_side(const struct call *maker, int dimension)
{
    static const char *const names[] = {"width", "height", "depth"};
    const struct value *description = call_argument(maker, "desc");
    if (description->list.count != IMAGE_DESC_ITEMS) {
        int position = api_find_parameter(maker->id, names[dimension]);
        return position == API_NONE ? NULL : &maker->arguments[position];
    }

    int item = described_side(value_item(description, IMAGE_TYPE)->number, dimension);
    return item == API_NONE ? NULL : value_item(description, item);
}

static bool has_padded_rows(const struct call *maker)
{
    const struct value *description = call_argument(maker, "desc");
    return value_item(description, IMAGE_ROW_PITCH)->number ||
           value_item(description, IMAGE_SLICE_PITCH)->number ||
           call_argument(maker, "row_pitch")->number || call_argument(maker, "slice_pitch")->number;
}

static bool get_image_sides(const struct call *maker, uint64_t sides[MAX_DIMENSIONS])
{
    if (api_find_role(maker->id, ROLE_IMAGE_FORMAT) == API_NONE || !maker->result.object ||
        !image_side(maker, 0) || has_padded_rows(maker) ||
        value_item(call_argument(maker, "desc"), IMAGE_BUFFER)->object)
        return false;

    for (int i = 0; i < MAX_DIMENSIONS; i++)
        sides[i] = image_side(maker, i) ? MAX(image_side(maker, i)->number, 1) : 1;
    return true;
}

static void set_image_sides(struct call *maker, const uint64_t sides[MAX_DIMENSIONS])
{
    for (int i = 0; i < MAX_DIMENSIONS; i++) {
        struct value *side = (struct value *)image_side(maker, i);
        if (side)
            side->number = sides[i];
    }
}

static uint64_t pixel_size(const struct call *maker)
{
    const struct value *format = &maker->arguments[api_find_role(maker->id, ROLE_IMAGE_FORMAT)];
    return image_pixel_size(value_item(format, 0)->number, value_item(format, 1)->number);
}

const struct api_shrinking opencl_shrinking = {
    .modules = &spirv_edits,
    .whole_range_query = whole_range_query,
    .get_image_sides = get_image_sides,
    .set_image_sides = set_image_sides,
    .pixel_size = pixel_size,
};
