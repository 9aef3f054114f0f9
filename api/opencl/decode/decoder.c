#include "api/opencl/decode/decoder.h"

#include "api/opencl/decode/binaries.h"
#include "api/opencl/table/types.h"
#include "collector/audit/real_loader.h"
#include "collector/handler/reader/arguments.h"
#include "collector/handler/reader/handles.h"

static struct value decode_properties(const struct raw_argument *argument)
{
    struct value list = value_sizes(argument->words, argument->word_count);
    if (api_calls[argument->record->call].result_kind != OBJECT_CONTEXT)
        return list;

    for (size_t i = 0; i + 1 < argument->word_count; i += 2) {
        if (argument->words[i] == CL_CONTEXT_PLATFORM)
            list.list.items[i + 1] = handles_resolve(argument->reading, argument->record,
                                                     OBJECT_PLATFORM, argument->words[i + 1]);
        else if (argument->words[i] == CL_GL_CONTEXT_KHR)
            reading_note(argument->reading,
                         "A context is shared with OpenGL, which a replay cannot do.");
    }
    return list;
}

static struct value decode_image_format(const struct raw_argument *argument)
{
    cl_image_format format = {0};
    memcpy(&format, argument->attached.bytes, MIN(sizeof format, argument->attached.size));

    const uint64_t items[IMAGE_FORMAT_ITEMS] = {format.image_channel_order,
                                                format.image_channel_data_type};
    return value_sizes(items, IMAGE_FORMAT_ITEMS);
}

static struct value decode_image_desc(const struct raw_argument *argument)
{
    cl_image_desc desc = {0};
    memcpy(&desc, argument->attached.bytes, MIN(sizeof desc, argument->attached.size));

    const uint64_t items[IMAGE_BUFFER] = {
        desc.image_type,        desc.image_width,      desc.image_height,
        desc.image_depth,       desc.image_array_size, desc.image_row_pitch,
        desc.image_slice_pitch, desc.num_mip_levels,   desc.num_samples,
    };
    struct value list = value_sizes(items, IMAGE_BUFFER);
    value_append(&list, handles_resolve(argument->reading, argument->record, OBJECT_MEM,
                                        (uint64_t)desc.buffer));
    return list;
}

/* See api/opencl/table/binaries_query.h. An entry that is no pointer is the application's data. */
static struct value decode_binary_pointers(const struct raw_argument *argument)
{
    struct attached attached = argument->attached;
    size_t size = attached.size - sizeof(uint64_t);
    struct value answer = value_output();
    memcpy(&answer.number, attached.bytes + size, sizeof answer.number);

    bool is_withheld = argument->reading->file->journal->flags & JOURNAL_NO_DATA;
    if (is_withheld)
        answer.exactness = DATA_MISSING;
    else
        answer.bytes = g_bytes_new(attached.bytes, size);
    return answer;
}

static bool decode_argument(const struct raw_argument *argument, struct value *value)
{
    const struct journal_record *record = argument->record;
    enum api_role role = argument->parameter->role;

    if (role == ROLE_PROPERTIES)
        *value = decode_properties(argument);
    else if (role == ROLE_IMAGE_FORMAT)
        *value = decode_image_format(argument);
    else if (role == ROLE_IMAGE_DESC)
        *value = decode_image_desc(argument);
    else if (record->call == CALL_clGetProgramInfo && argument->attached.size > sizeof(uint64_t))
        *value = decode_binary_pointers(argument);
    else if (record->call == CALL_clSetKernelExecInfo &&
             (record->words[clSetKernelExecInfo_name] == CL_KERNEL_EXEC_INFO_SVM_PTRS ||
              record->words[clSetKernelExecInfo_name] == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL))
        *value = argument_pointers(argument);
    else
        return false;
    return true;
}

static uint64_t memory_size(const struct call *maker)
{
    if (maker->id != CALL_clCreatePipe)
        return call_api_model(maker)->new_memory(maker).size;
    return maker->arguments[clCreatePipe_packet_size].number *
           maker->arguments[clCreatePipe_packet_count].number;
}

static void copy_from_host(struct call *maker)
{
    maker->arguments[api_find_parameter(maker->id, "flags")].number |= CL_MEM_COPY_HOST_PTR;
}

static bool takes_uploads(const struct call *maker)
{
    return !(call_argument(maker, "flags")->number &
             (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY));
}

const struct api_decoder opencl_decoder = {
    .loader_prefix = LOADER_PREFIX,
    .buffer_upload = CALL_clEnqueueWriteBuffer,
    .region_upload = CALL_clEnqueueSVMMemcpy,
    .argument = decode_argument,
    .memory_size = memory_size,
    .copy_from_host = copy_from_host,
    .takes_uploads = takes_uploads,
    .find_sources = binaries_find_sources,
};
