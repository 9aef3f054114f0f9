#include "api/opencl/results/images.h"

#include "api/opencl/table/image.h"

void image_whole_region(const struct call *maker, uint64_t *region)
{
    const struct value *desc = call_argument(maker, "desc");
    region[0] = call_argument(maker, "width")->number + value_item(desc, IMAGE_WIDTH)->number;
    region[1] = call_argument(maker, "height")->number + value_item(desc, IMAGE_HEIGHT)->number;
    region[2] = call_argument(maker, "depth")->number + value_item(desc, IMAGE_DEPTH)->number;

    uint64_t type = value_item(desc, IMAGE_TYPE)->number;
    uint64_t layers = value_item(desc, IMAGE_ARRAY_SIZE)->number;
    if (type == CL_MEM_OBJECT_IMAGE1D || type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        region[1] = 1;
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        region[1] = layers;
    if (type != CL_MEM_OBJECT_IMAGE3D && maker->id != CALL_clCreateImage3D)
        region[2] = type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? layers : 1;
}

bool image_pixel_type(const struct call *maker, struct pixel_type *type)
{
    static const struct {
        const char *name;
        cl_channel_type channel;
        bool is_normalized;
    } types[] = {
        {"char", CL_SNORM_INT8, true},      {"short", CL_SNORM_INT16, true},
        {"uchar", CL_UNORM_INT8, true},     {"ushort", CL_UNORM_INT16, true},
        {"char", CL_SIGNED_INT8, false},    {"short", CL_SIGNED_INT16, false},
        {"uchar", CL_UNSIGNED_INT8, false}, {"ushort", CL_UNSIGNED_INT16, false},
        {"int", CL_SIGNED_INT32, false},    {"uint", CL_UNSIGNED_INT32, false},
        {"half", CL_HALF_FLOAT, false},     {"float", CL_FLOAT, false},
    };

    const struct value *format = call_argument(maker, "format");
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (types[i].channel == value_item(format, 1)->number &&
            number_type_named(types[i].name, &type->number)) {
            type->number.width = (int)image_channel_count(value_item(format, 0)->number);
            type->is_normalized = types[i].is_normalized;
            return true;
        }
    }
    return false;
}
