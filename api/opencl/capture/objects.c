#include "api/opencl/capture/objects.h"

#include "api/opencl/capture/driver.h"
#include "api/opencl/capture/extents.h"
#include "collector/recorder/attachments/contents.h"
#include "collector/recorder/objects/devices.h"

static cl_command_queue_properties flags_of(const struct journal_record *maker)
{
    if (maker->call == CALL_clCreateCommandQueue)
        return maker->words[clCreateCommandQueue_flags];

    size_t size;
    const uint64_t *words =
        record_bytes(maker, clCreateCommandQueueWithProperties_properties, &size);
    for (size_t i = 0; i + 1 < size / sizeof *words; i += 2) {
        if (words[i] == CL_QUEUE_PROPERTIES)
            return words[i + 1];
    }
    return 0;
}

static void describe_queue(struct live_object *queue, const struct journal_record *maker)
{
    cl_command_queue_properties flags = flags_of(maker);
    queue->queue.out_of_order = flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    queue->queue.on_device = flags & CL_QUEUE_ON_DEVICE;
    queue->queue.on_cpu = devices_is_cpu(maker->words[clCreateCommandQueue_device]);
}

static void describe_image(struct memory_state *memory, struct journal_record *record)
{
    memory->image = extent_image_layout(record);
    memory->size = extent_of_new_image(record);
    record_attach_data(record, ABOUT_RESULT, (struct journal_data){.size = memory->size});

    size_t size;
    const cl_image_desc *desc =
        record_bytes(record, api_find_role(record->call, ROLE_IMAGE_DESC), &size);
    if (desc)
        memory->whole = objects_find((uint64_t)desc->buffer, OBJECT_MEM);
}

static void describe_memory(struct memory_state *memory, struct journal_record *record)
{
    if (api_find_role(record->call, ROLE_IMAGE_FORMAT) != API_NONE)
        describe_image(memory, record);

    cl_mem_flags flags = word_named(record, "flags");
    memory->flags = flags;
    if (record->call == CALL_clDeviceMemAllocINTEL)
        memory->host = NULL;
    bool is_hosts_usm = is_usm_call(record->call) && memory->host;
    memory->is_fine_grained = (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) || is_hosts_usm;
    memory->is_hashed_when_new = is_hosts_usm;
    memory->is_mappable = !memory->image.type && !is_usm_call(record->call) &&
                          !(flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY));
    if (!memory->host && !memory->whole && (flags & CL_MEM_USE_HOST_PTR))
        memory->host = (void *)record_word(record, MEANS_FROM);
}

static void describe_mapping(struct mapping_state *mapping, struct journal_record *record,
                             const uint64_t *words)
{
    mapping->written = word_named(record, "flags") != CL_MAP_READ;

    size_t size;
    const size_t *region = record_bytes(record, clEnqueueMapImage_region, &size);
    if (record->call != CALL_clEnqueueMapImage || !region)
        return;

    const size_t *slice_pitch = (const size_t *)words[clEnqueueMapImage_slice_pitch];
    const size_t *row_pitch = (const size_t *)words[clEnqueueMapImage_row_pitch];
    mapping->row_pitch = row_pitch ? *row_pitch : 0;
    mapping->slice_pitch = slice_pitch ? *slice_pitch : 0;
    mapping->size = extent_of_image(&mapping->memory->memory.image, region, mapping->row_pitch,
                                    mapping->slice_pitch);
    record_attach_data(record, ABOUT_RESULT, (struct journal_data){.size = mapping->size});
}

void objects_describe(struct pending_record *pending, const uint64_t *words,
                      struct live_object *made)
{
    if (made->kind == OBJECT_QUEUE)
        describe_queue(made, pending->record);
    else if (made->kind == OBJECT_MAPPING)
        describe_mapping(&made->mapping, pending->record, words);
    else
        describe_memory(&made->memory, pending->record);
}

bool objects_log_image_write(struct thread *thread, const struct live_object *mapping,
                             uint64_t queue)
{
    const struct journal_record *map = object_saved_call(mapping, CALL_clEnqueueMapImage);
    if (!map)
        return false;

    const uint64_t words[API_MAX_PARAMETERS] = {
        [clEnqueueWriteImage_queue] = queue,
        [clEnqueueWriteImage_image] = map->words[clEnqueueMapImage_image],
        [clEnqueueWriteImage_origin] = map->words[clEnqueueMapImage_origin],
        [clEnqueueWriteImage_region] = map->words[clEnqueueMapImage_region],
        [clEnqueueWriteImage_row_pitch] = mapping->mapping.row_pitch,
        [clEnqueueWriteImage_slice_pitch] = mapping->mapping.slice_pitch,
        [clEnqueueWriteImage_pointer] = mapping->handle,
    };

    struct pending_record pending;
    if (!pending_open(&pending, thread, CALL_clEnqueueWriteImage, words))
        return true;

    size_t size;
    const void *origin = record_bytes(map, clEnqueueMapImage_origin, &size);
    pending_attach(&pending, clEnqueueWriteImage_origin, origin, size);
    const void *region = record_bytes(map, clEnqueueMapImage_region, &size);
    pending_attach(&pending, clEnqueueWriteImage_region, region, size);

    contents_attach(&pending, clEnqueueWriteImage_pointer, (const void *)mapping->handle,
                    mapping->mapping.size);
    pending_commit_stand_in(&pending);
    return true;
}
