/* Conditions on making images and on commands that use them. */
#include "api/opencl/rules/specification/specification.h"
#include "api/opencl/table/calls.h"
#include "api/opencl/table/constants.h"
#include "api/opencl/table/image.h"

struct image {
    const char *kind; /* "a 2D image" */
    int dimensions;   /* with that of an array's index */
    bool is_array;
    uint64_t extent[MAX_DIMENSIONS];
    const char *extent_names[MAX_DIMENSIONS];
    uint64_t order;
    uint64_t type;
    uint64_t pixel_size;
};

static const struct {
    uint64_t type;
    const char *kind;
    int dimensions;
    enum image_desc_item items[MAX_DIMENSIONS];
} image_kinds[] = {
    {CL_MEM_OBJECT_IMAGE1D, "a 1D image", 1, {IMAGE_WIDTH}},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, "a 1D image", 1, {IMAGE_WIDTH}},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "a 1D image array", 2, {IMAGE_WIDTH, IMAGE_ARRAY_SIZE}},
    {CL_MEM_OBJECT_IMAGE2D, "a 2D image", 2, {IMAGE_WIDTH, IMAGE_HEIGHT}},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY,
     "a 2D image array",
     3,
     {IMAGE_WIDTH, IMAGE_HEIGHT, IMAGE_ARRAY_SIZE}},
    {CL_MEM_OBJECT_IMAGE3D, "a 3D image", 3, {IMAGE_WIDTH, IMAGE_HEIGHT, IMAGE_DEPTH}},
};

static const char *const item_names[IMAGE_DESC_ITEMS] = {
    [IMAGE_WIDTH] = "width",           [IMAGE_HEIGHT] = "height",       [IMAGE_DEPTH] = "depth",
    [IMAGE_ARRAY_SIZE] = "array size", [IMAGE_ROW_PITCH] = "row_pitch",
};

/* The older calls have as parameters what the newer have in a descriptor. */
static uint64_t described(const struct call *maker, enum image_desc_item item)
{
    if (maker->id != CALL_clCreateImage2D && maker->id != CALL_clCreateImage3D)
        return item_of(maker, "desc", item);
    if (item == IMAGE_TYPE)
        return maker->id == CALL_clCreateImage2D ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D;
    return item_names[item] ? number_of(maker, item_names[item]) : 0;
}

static bool read_image(const struct call *maker, struct image *image)
{
    for (size_t k = 0; maker && k < G_N_ELEMENTS(image_kinds); k++) {
        if (image_kinds[k].type != described(maker, IMAGE_TYPE))
            continue;

        *image = (struct image){
            .kind = image_kinds[k].kind,
            .dimensions = image_kinds[k].dimensions,
            .is_array = image_kinds[k].items[image_kinds[k].dimensions - 1] == IMAGE_ARRAY_SIZE,
            .order = item_of(maker, "format", IMAGE_CHANNEL_ORDER),
            .type = item_of(maker, "format", IMAGE_CHANNEL_TYPE),
        };
        image->pixel_size = image_pixel_size(image->order, image->type);
        for (int i = 0; i < image->dimensions; i++) {
            image->extent[i] = described(maker, image_kinds[k].items[i]);
            image->extent_names[i] = item_names[image_kinds[k].items[i]];
        }
        return true;
    }
    return false;
}

static bool find_image(const struct diagnosis_context *context, const struct call *call,
                       const char *parameter, struct image *image)
{
    return read_image(model_object(context->model, call_argument(call, parameter)->object)->maker,
                      image);
}

static const char *format_phrase(struct diagnosis_context *context, const struct image *image)
{
    return phrase(context, "{%s, %s}",
                  keep(context, api_constant_text(CONSTANTS_ENUM, image->order)),
                  keep(context, api_constant_text(CONSTANTS_ENUM, image->type)));
}

static const char *check_row_pitch(struct diagnosis_context *context, const struct image *image,
                                   uint64_t pitch, uint64_t width)
{
    uint64_t least = multiply_add(width, image->pixel_size, 0);
    if (pitch == 0 || pitch >= least)
        return NULL;

    return phrase(context,
                  "row_pitch is %" PRIu64 "; a row of %" PRIu64 " pixels needs %" PRIu64 " bytes",
                  pitch, width, least);
}

static const char *check_new_image(struct diagnosis_context *context, const struct call *call)
{
    struct image image;
    if (call_argument(call, "format")->kind == VALUE_NULL)
        return "format is null";
    if (!read_image(call, &image))
        return "the descriptor names no type of image";

    /* An image that is made from another memory object may take its sizes from that. */
    if (value_item(call_argument(call, "desc"), IMAGE_BUFFER)->kind == VALUE_OBJECT)
        return NULL;

    for (int i = 0; i < image.dimensions; i++) {
        if (image.extent[i] == 0)
            return phrase(context, "the %s is 0; %s needs at least 1", image.extent_names[i],
                          image.kind);
    }

    /* Properties may name external memory, which has a pitch as a host pointer does. */
    uint64_t pitch = described(call, IMAGE_ROW_PITCH);
    if (pitch && call_argument(call, "host_ptr")->kind == VALUE_NULL &&
        !item_of(call, "properties", 0))
        return phrase(context, "row_pitch is %" PRIu64 "; without a host pointer it must be 0",
                      pitch);
    if (call->status == CL_IMAGE_FORMAT_NOT_SUPPORTED)
        return phrase(context, "the format is %s; it must be one that the device supports",
                      format_phrase(context, &image));
    return check_row_pitch(context, &image, pitch, image.extent[0]);
}

static const char *check_axis(struct diagnosis_context *context, const struct call *call,
                              const struct image *image, const char *origin_name, int axis)
{
    uint64_t origin = item_of(call, origin_name, axis);
    uint64_t region = item_of(call, "region", axis);

    if (axis >= image->dimensions) {
        if (region != 1)
            return phrase(context, "region[%d] is %" PRIu64 "; %s needs 1", axis, region,
                          image->kind);
        if (origin != 0)
            return phrase(context, "%s[%d] is %" PRIu64 "; %s needs 0", origin_name, axis, origin,
                          image->kind);
        return NULL;
    }

    if (region == 0)
        return phrase(context, "region[%d] is 0; it must be at least 1", axis);
    if (multiply_add(1, origin, region) <= image->extent[axis])
        return NULL;

    return phrase(
        context,
        "%s[%d] is %" PRIu64 " and region[%d] is %" PRIu64 "; the image's %s is only %" PRIu64,
        origin_name, axis, origin, axis, region, image->extent_names[axis], image->extent[axis]);
}

static const char *check_region(struct diagnosis_context *context, const struct call *call,
                                const char *parameter, const char *origin)
{
    uint32_t object = call_argument(call, parameter)->object;
    if (has_form(context, object, FORM_BUFFER))
        return phrase(context, "it is given %s where it needs an image",
                      object_phrase(context, object));

    /* With mip levels, the origin holds the level too. */
    struct image image;
    if (!find_image(context, call, parameter, &image) ||
        described(model_object(context->model, object)->maker, IMAGE_MIP_LEVELS) > 1)
        return NULL;

    for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
        REQUIRE(check_axis(context, call, &image, origin, axis));
    return NULL;
}

static const char *check_pitches(struct diagnosis_context *context, const struct call *call)
{
    struct image image;
    if (!find_image(context, call, "image", &image))
        return NULL;

    uint64_t width = item_of(call, "region", 0);
    REQUIRE(check_row_pitch(context, &image, number_of(call, "row_pitch"), width));

    uint64_t slice = number_of(call, "slice_pitch");
    uint64_t row = number_of(call, "row_pitch") ?: multiply_add(width, image.pixel_size, 0);

    /* Each image of a 1D array is a slice of one row. */
    bool has_slices = image.dimensions == MAX_DIMENSIONS || image.is_array;
    uint64_t rows = image.dimensions == MAX_DIMENSIONS ? item_of(call, "region", 1) : 1;
    uint64_t least = multiply_add(row, rows, 0);
    if (slice && has_slices && slice < least)
        return phrase(context, "slice_pitch is %" PRIu64 "; a slice needs %" PRIu64 " bytes", slice,
                      least);
    if (slice && !has_slices && call->status == CL_INVALID_VALUE)
        return phrase(context, "slice_pitch is %" PRIu64 "; %s needs 0", slice, image.kind);
    return NULL;
}

static const char *check_same_format(struct diagnosis_context *context, const struct call *call)
{
    struct image from;
    struct image to;
    if (!find_image(context, call, "from", &from) || !find_image(context, call, "to", &to) ||
        (from.order == to.order && from.type == to.type))
        return NULL;

    return phrase(context, "the formats are %s and %s; a copy needs the same on both sides",
                  format_phrase(context, &from), format_phrase(context, &to));
}

static const char *check_buffer_side(struct diagnosis_context *context, const struct call *call,
                                     const char *image_side, const char *buffer_side,
                                     const char *offset)
{
    struct image image;
    uint32_t buffer = call_argument(call, buffer_side)->object;
    if (!find_image(context, call, image_side, &image) || !has_form(context, buffer, FORM_BUFFER))
        return NULL;

    uint64_t size = image.pixel_size;
    for (int axis = 0; axis < MAX_DIMENSIONS; axis++)
        size = multiply_add(size, item_of(call, "region", axis), 0);
    if (multiply_add(1, size, number_of(call, offset)) <= memory_size(context, buffer))
        return NULL;

    return phrase(context, "the region takes %s from %s %" PRIu64 "; %s has only %s",
                  size_phrase(context, size), offset, number_of(call, offset),
                  object_phrase(context, buffer),
                  size_phrase(context, memory_size(context, buffer)));
}

const char *broken_image_condition(struct diagnosis_context *context, const struct call *call)
{
    switch (call->id) {
    case CALL_clCreateImage:
    case CALL_clCreateImageWithProperties:
    case CALL_clCreateImage2D:
    case CALL_clCreateImage3D:
        return check_new_image(context, call);
    case CALL_clEnqueueReadImage:
    case CALL_clEnqueueWriteImage:
        REQUIRE(check_region(context, call, "image", "origin"));
        return check_pitches(context, call);
    case CALL_clEnqueueFillImage:
    case CALL_clEnqueueMapImage:
        return check_region(context, call, "image", "origin");
    case CALL_clEnqueueCopyImage:
        REQUIRE(check_region(context, call, "from", "from_origin"));
        REQUIRE(check_region(context, call, "to", "to_origin"));
        return check_same_format(context, call);
    case CALL_clEnqueueCopyImageToBuffer:
        REQUIRE(check_region(context, call, "from", "from_origin"));
        return check_buffer_side(context, call, "from", "to", "to_offset");
    case CALL_clEnqueueCopyBufferToImage:
        REQUIRE(check_region(context, call, "to", "to_origin"));
        return check_buffer_side(context, call, "to", "from", "from_offset");
    default:
        return NULL;
    }
}
