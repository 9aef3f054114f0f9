#include "api/opencl/capture/arguments.h"

#include "api/opencl/table/types.h"
#include "collector/recorder/journal/peek.h"
#include "collector/recorder/objects/objects.h"

enum {
    MOST_PROPERTIES = 128,
};

/* Most lists are pairs, whose values may be zero. That of sub-devices ends at its first zero. */
static void attach_properties(struct pending_record *pending, int position)
{
    const uint64_t *given = (const void *)pending->record->words[position];
    bool in_pairs = pending->record->call != CALL_clCreateSubDevices;
    uint64_t words[MOST_PROPERTIES + 1] = {0};

    for (size_t i = 0; i < MOST_PROPERTIES && peek(&words[i], &given[i], sizeof *words); i++) {
        if (words[i] != 0 || (in_pairs && i % 2 == 1))
            continue;

        bool has_inner_list = !in_pairs && words[0] == CL_DEVICE_PARTITION_BY_COUNTS;
        pending_attach(pending, position, words, (i + 1 + has_inner_list) * sizeof *words);
        return;
    }
    pending_attach_unreadable(pending, position);
}

static bool fills_depth_image(const struct journal_record *record)
{
    if (record->call != CALL_clEnqueueFillImage)
        return false;

    LOCK_SCOPE;
    const struct live_object *image =
        objects_find(record->words[clEnqueueFillImage_image], OBJECT_MEM);
    return image && image->memory.image.order == CL_DEPTH;
}

/* The application gives one number where other images take four, and a trace always has four. */
static void attach_depth(struct pending_record *pending, int position)
{
    cl_float color[4] = {0};
    if (peek(color, (const void *)pending->record->words[position], sizeof *color))
        pending_attach(pending, position, color, sizeof color);
    else
        pending_attach_unreadable(pending, position);
}

void arguments_attach_own(struct pending_record *pending, int position)
{
    const struct journal_record *record = pending->record;
    const struct api_parameter *parameter = &api_calls[record->call].parameters[position];
    const void *pointer = (const void *)record->words[position];

    if (parameter->role == ROLE_PROPERTIES)
        attach_properties(pending, position);
    else if (parameter->role == ROLE_IMAGE_FORMAT)
        pending_attach_checked(pending, position, pointer, sizeof(cl_image_format));
    else if (parameter->role == ROLE_IMAGE_DESC)
        pending_attach_checked(pending, position, pointer, sizeof(cl_image_desc));
    else if (fills_depth_image(record))
        attach_depth(pending, position);
    else
        pending_attach_checked(pending, position, pointer, parameter->fixed_length);
}
