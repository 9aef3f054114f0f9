#include "api/opencl/capture/extents.h"

#include "api/opencl/capture/driver.h"
#include "api/opencl/table/image.h"
#include "collector/recorder/journal/peek.h"
#include "collector/recorder/journal/pending_record.h"

enum {
    AXES = 3
};

static size_t multiply_add(size_t a, size_t b, size_t c)
{
    size_t result;
    if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result))
        return SIZE_MAX;
    return result;
}

static const void *struct_of_role(const struct journal_record *record, enum api_role role,
                                  size_t wanted_size)
{
    size_t size = 0;
    int position = api_find_role(record->call, role);
    const void *bytes = position == API_NONE ? NULL : record_bytes(record, position, &size);
    return size == wanted_size ? bytes : NULL;
}

/* OpenCL 1.1's calls give in parameters what later ones give in a struct. */
static cl_image_desc image_description(const struct journal_record *record)
{
    const cl_image_desc *given = struct_of_role(record, ROLE_IMAGE_DESC, sizeof *given);
    if (given)
        return *given;

    return (cl_image_desc){
        .image_type =
            record->call == CALL_clCreateImage3D ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
        .image_width = word_named(record, "width"),
        .image_height = word_named(record, "height"),
        .image_depth = word_named(record, "depth"),
        .image_row_pitch = word_named(record, "row_pitch"),
        .image_slice_pitch = word_named(record, "slice_pitch"),
    };
}

struct image_layout extent_image_layout(const struct journal_record *record)
{
    const cl_image_format *format = struct_of_role(record, ROLE_IMAGE_FORMAT, sizeof *format);
    if (!format)
        return (struct image_layout){0};

    cl_image_desc desc = image_description(record);
    struct image_layout image = {
        .type = desc.image_type,
        .order = format->image_channel_order,
        .element_size =
            image_pixel_size(format->image_channel_order, format->image_channel_data_type),
        .region = {desc.image_width, desc.image_height, 1},
        .row_pitch = desc.image_row_pitch,
        .slice_pitch = desc.image_slice_pitch,
    };

    if (image.type == CL_MEM_OBJECT_IMAGE3D)
        image.region[2] = desc.image_depth;
    else if (image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        image.region[2] = desc.image_array_size;
    else if (image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        image.region[1] = desc.image_array_size;
    else if (image.type != CL_MEM_OBJECT_IMAGE2D)
        image.region[1] = 1;
    return image;
}

/* From the start of the memory to the end of a box in it. `origin` and `box` start with bytes. */
static size_t extent_of_box(const size_t origin[AXES], const size_t box[AXES], size_t row_pitch,
                            size_t slice_pitch)
{
    if (box[0] == 0 || box[1] == 0 || box[2] == 0)
        return 0;

    row_pitch = row_pitch ? row_pitch : box[0];
    slice_pitch = slice_pitch ? slice_pitch : multiply_add(row_pitch, box[1], 0);

    size_t extent = multiply_add(origin[0], 1, box[0]);
    extent = multiply_add(origin[1] + box[1] - 1, row_pitch, extent);
    return multiply_add(origin[2] + box[2] - 1, slice_pitch, extent);
}

size_t extent_of_image(const struct image_layout *image, const size_t region[3], size_t row_pitch,
                       size_t slice_pitch)
{
    /* A driver refuses a region that is too large, and reads nothing of it. */
    size_t box[AXES];
    for (int axis = 0; axis < AXES; axis++)
        box[axis] = region[axis] < image->region[axis] ? region[axis] : image->region[axis];
    box[0] = multiply_add(box[0], image->element_size, 0);

    if (image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch)
        row_pitch = slice_pitch;
    return extent_of_box((size_t[AXES]){0}, box, row_pitch, slice_pitch);
}

static size_t padded_size(const struct image_layout *image)
{
    size_t row_pitch = image->row_pitch ?: multiply_add(image->region[0], image->element_size, 0);
    if (image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        return multiply_add(image->slice_pitch ?: row_pitch, image->region[1], 0);

    bool has_slices =
        image->type == CL_MEM_OBJECT_IMAGE3D || image->type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    size_t slice_pitch = has_slices ? image->slice_pitch : 0;
    return multiply_add(slice_pitch ?: multiply_add(row_pitch, image->region[1], 0),
                        image->region[2], 0);
}

/* A driver may read the padding after the last pixel too, though some programs have none there. */
size_t extent_of_new_image(const struct journal_record *record)
{
    struct image_layout image = extent_image_layout(record);
    size_t pixels = extent_of_image(&image, image.region, image.row_pitch, image.slice_pitch);
    size_t padded = padded_size(&image);
    const char *host = (const char *)record_word(record, MEANS_FROM);

    bool has_padding = host && padded > pixels && peek_is_readable(host + pixels, padded - pixels);
    return has_padding ? padded : pixels;
}

static const size_t *triple(const struct journal_record *record, int position)
{
    static const size_t none[AXES];
    size_t size;
    const size_t *sizes = record_bytes(record, position, &size);
    return size == sizeof none ? sizes : none;
}

static size_t extent_of_image_transfer(const struct journal_record *record)
{
    LOCK_SCOPE;
    const uint64_t *words = record->words;
    const struct live_object *image = objects_find(words[clEnqueueWriteImage_image], OBJECT_MEM);
    if (!image)
        return 0;

    return extent_of_image(&image->memory.image, triple(record, clEnqueueWriteImage_region),
                           words[clEnqueueWriteImage_row_pitch],
                           words[clEnqueueWriteImage_slice_pitch]);
}

/* Each read has its parameters in the same places as the write. */
size_t extent_of_pointer(const struct journal_record *record)
{
    switch (record->call) {
    case CALL_clEnqueueReadBufferRect:
    case CALL_clEnqueueWriteBufferRect:
        return extent_of_box(triple(record, clEnqueueWriteBufferRect_host_origin),
                             triple(record, clEnqueueWriteBufferRect_region),
                             record->words[clEnqueueWriteBufferRect_host_row_pitch],
                             record->words[clEnqueueWriteBufferRect_host_slice_pitch]);
    case CALL_clEnqueueReadImage:
    case CALL_clEnqueueWriteImage:
        return extent_of_image_transfer(record);
    default:
        return extent_of_new_image(record);
    }
}
