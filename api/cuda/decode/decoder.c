#include "api/cuda/decode/decoder.h"

#include "api/cuda/decode/modules.h"
#include "api/cuda/table/calls.h"
#include "api/cuda/table/parameter_layout.h"
#include "collector/handler/reader/handles.h"

/* One that is just an address in the device's memory becomes a pointer. */
static struct value decode_parameter(const struct reading *reading, const char *bytes, size_t size)
{
    uint64_t address = 0;
    if (size == sizeof address)
        memcpy(&address, bytes, size);

    const struct object *region = address ? handles_region(reading, address, true) : NULL;
    return region ? value_pointer(region->id, address - region->address, 0, NULL)
                  : value_bytes(bytes, size);
}

static bool decode_argument(const struct raw_argument *argument, struct value *value)
{
    if (argument->parameter->role != ROLE_LAUNCH_ARGUMENTS)
        return false;

    const struct parameter_layout *layout = (const void *)argument->attached.bytes;
    size_t size = argument->attached.size;
    *value = (struct value){.kind = VALUE_LIST};
    if (size < sizeof *layout || layout->count > MOST_PARAMETERS ||
        parameter_layout_size(layout->count) > size)
        return true;

    const char *bytes = argument->attached.bytes + parameter_layout_size(layout->count);
    size -= parameter_layout_size(layout->count);
    for (uint32_t i = 0; i < layout->count; i++) {
        struct parameter_place place = layout->places[i];
        if (place.offset + place.size > size)
            break;

        struct value item = decode_parameter(argument->reading, bytes + place.offset, place.size);
        if (item.kind == VALUE_BYTES && (argument->reading->file->journal->flags & JOURNAL_NO_DATA))
            item.exactness = DATA_MISSING;
        value_append(value, item);
    }
    return true;
}

/* `kernel<<<...>>>()` calls a function of the kernel's name and line, which calls a stub. */
static size_t count_added_frames(const struct stack *site)
{
    size_t count = 0;
    for (size_t i = 0; i + 2 < site->frames.count; i++) {
        const char *function = site->frames.items[i].function;
        if (function && strstr(function, "__device_stub_"))
            count = i + 2;
    }
    return count;
}

const struct api_decoder cuda_decoder = {
    .loader_prefix = "libcuda.so",
    .awaits_unset_events = true,
    .region_upload = CALL_cuMemcpy,
    .argument = decode_argument,
    .count_added_frames = count_added_frames,
    .find_sources = modules_complete,
};
