#include "collector/recorder/attachments/arguments.h"

#include "api/opencl/table/calls.h"
#include "collector/recorder/attachments/contents.h"
#include "collector/recorder/attachments/extents.h"
#include "collector/recorder/attachments/peek.h"
#include "source/includes/pack.h"

enum {
    MOST_PROPERTIES = 128,
};

static const void *pointer_at(const struct journal_record *record, int position)
{
    return (const void *)record->words[position];
}

static size_t array_size(const struct journal_record *record, const struct api_parameter *parameter)
{
    size_t count =
        parameter->length == API_NONE ? parameter->fixed_length : record->words[parameter->length];
    bool in_bytes = parameter->role == ROLE_BYTES || parameter->role == ROLE_KERNEL_ARGUMENT;
    return in_bytes ? count : count * sizeof(uint64_t);
}

static void attach_string(struct draft *draft, int position)
{
    const char *string = pointer_at(draft->record, position);
    ssize_t length = peek_string_length(string);
    if (length < 0)
        draft_attach_unreadable(draft, position);
    else
        draft_attach(draft, position, string, length);
}

static void pack_string(struct pack *pack, const char *string, size_t given_length, bool is_text)
{
    ssize_t length = given_length;
    if (string && is_text && given_length == 0)
        length = peek_string_length(string);
    else if (string && !peek_is_readable(string, given_length))
        length = -1;

    if (!string)
        pack_add_mark(pack, PACK_NULL);
    else if (length < 0)
        pack_add_mark(pack, PACK_UNREADABLE);
    else
        pack_add(pack, string, length);
}

static void attach_strings(struct draft *draft, int position, size_t size)
{
    const struct journal_record *record = draft->record;
    int lengths_position = api_find_role(record->call, ROLE_LENGTHS);
    const size_t *lengths =
        lengths_position == API_NONE ? NULL : pointer_at(record, lengths_position);
    const char *const *strings = pointer_at(record, position);

    if (lengths && !peek_is_readable(lengths, size)) {
        draft_attach_unreadable(draft, lengths_position);
        return;
    }
    if (!peek_is_readable(strings, size)) {
        draft_attach_unreadable(draft, position);
        return;
    }

    SCOPED_PACK pack = {0};
    bool is_text = record->call != CALL_clCreateProgramWithBinary;
    for (size_t i = 0; i < size / sizeof *strings; i++)
        pack_string(&pack, strings[i], lengths ? lengths[i] : 0, is_text);
    draft_attach(draft, position, pack.bytes, pack.size);
}

/* Most lists are pairs, whose values may be zero. That of sub-devices ends at its first zero. */
static void attach_properties(struct draft *draft, int position)
{
    const uint64_t *given = pointer_at(draft->record, position);
    bool in_pairs = draft->record->call != CALL_clCreateSubDevices;
    uint64_t words[MOST_PROPERTIES + 1] = {0};

    for (size_t i = 0; i < MOST_PROPERTIES && peek(&words[i], &given[i], sizeof *words); i++) {
        if (words[i] != 0 || (in_pairs && i % 2 == 1))
            continue;

        bool has_inner_list = !in_pairs && words[0] == CL_DEVICE_PARTITION_BY_COUNTS;
        draft_attach(draft, position, words, (i + 1 + has_inner_list) * sizeof *words);
        return;
    }
    draft_attach_unreadable(draft, position);
}

static bool is_a_handle(const void *pointer, size_t size)
{
    uint64_t handle;
    if (size != sizeof handle || !peek(&handle, pointer, size))
        return false;

    LOCK_SCOPE;
    return objects_match_argument(&handle, size) != NULL;
}

static bool is_withheld(const struct journal_record *record, int position, size_t size)
{
    if (!session.no_data)
        return false;

    switch (record->call) {
    case CALL_clSetKernelArg:
        return !is_a_handle(pointer_at(record, position), size);
    case CALL_clEnqueueFillBuffer:
    case CALL_clEnqueueFillImage:
    case CALL_clEnqueueSVMMemFill:
    case CALL_clSetProgramSpecializationConstant:
        return true;
    default:
        return false;
    }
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
static void attach_depth(struct draft *draft, int position)
{
    cl_float color[4] = {0};
    if (peek(color, pointer_at(draft->record, position), sizeof *color))
        draft_attach(draft, position, color, sizeof color);
    else
        draft_attach_unreadable(draft, position);
}

static void attach_bytes(struct draft *draft, int position, size_t size)
{
    if (is_withheld(draft->record, position, size))
        record_attach_data(draft->record, position, (struct journal_data){.size = size});
    else if (fills_depth_image(draft->record))
        attach_depth(draft, position);
    else
        draft_attach_checked(draft, position, pointer_at(draft->record, position), size);
}

static bool lies_in_svm(uint64_t address)
{
    LOCK_SCOPE;
    const struct live_object *region = objects_find_svm(address);
    return region && region->references > 0;
}

static void attach_memory(struct draft *draft, int position, bool is_read)
{
    const struct journal_record *record = draft->record;
    size_t size = extent_of_pointer(record, position);

    /* What a copy within SVM reads is the work of earlier commands, which a replay does again. */
    if (record->call == CALL_clEnqueueSVMMemcpy && lies_in_svm(record->words[position]))
        is_read = false;

    if (is_read)
        contents_attach(draft, position, pointer_at(record, position), size);
    else
        record_attach_data(draft->record, position, (struct journal_data){.size = size});
}

static void attach_input(struct draft *draft, int position, const struct api_parameter *parameter)
{
    const struct journal_record *record = draft->record;
    const void *pointer = pointer_at(record, position);

    switch (parameter->role) {
    case ROLE_HANDLES:
    case ROLE_SIZES:
    case ROLE_POINTERS:
        return draft_attach_checked(draft, position, pointer, array_size(record, parameter));
    case ROLE_BYTES:
    case ROLE_KERNEL_ARGUMENT:
        return attach_bytes(draft, position, array_size(record, parameter));
    case ROLE_IMAGE_FORMAT:
        return draft_attach_checked(draft, position, pointer, sizeof(cl_image_format));
    case ROLE_IMAGE_DESC:
        return draft_attach_checked(draft, position, pointer, sizeof(cl_image_desc));
    case ROLE_PROPERTIES:
        return attach_properties(draft, position);
    case ROLE_STRING:
        return attach_string(draft, position);
    case ROLE_STRINGS:
        return attach_strings(draft, position, array_size(record, parameter));
    case ROLE_READ_POINTER:
    case ROLE_WRITE_POINTER:
        return attach_memory(draft, position, parameter->role == ROLE_READ_POINTER);
    default:
        return;
    }
}

void arguments_attach_inputs(struct draft *draft)
{
    const struct api_call *api = &api_calls[draft->record->call];
    for (int i = 0; i < api->parameter_count; i++) {
        if (draft->record->words[i])
            attach_input(draft, i, &api->parameters[i]);
    }
}

void arguments_attach_binary_pointers(struct draft *draft)
{
    const struct journal_record *record = draft->record;
    uint64_t words[JOURNAL_DEVICES + 1] = {0};
    size_t count = record->words[clGetProgramInfo_value_size] / sizeof *words;
    if (count > session.journal->device_count)
        count = session.journal->device_count;
    if (count == 0 ||
        !peek(words, pointer_at(record, clGetProgramInfo_value), count * sizeof *words))
        return;

    for (size_t i = 0; i < count; i++)
        words[count] |= (uint64_t)(words[i] && peek_is_readable((const void *)words[i], 1)) << i;
    draft_attach(draft, clGetProgramInfo_value, words, (count + 1) * sizeof *words);
}

static void attach_new_handles(struct draft *draft, int position, const uint64_t *words)
{
    cl_uint capacity = words[position - 1];
    cl_uint count = *(const cl_uint *)words[position + 1];
    size_t size = (count < capacity ? count : capacity) * sizeof(uint64_t);
    draft_attach(draft, position, (const void *)words[position], size);
}

/* A call returns handles through one of its last two parameters. */
void arguments_attach_outputs(struct draft *draft, const uint64_t *words)
{
    const struct api_call *api = &api_calls[draft->record->call];
    for (int i = api->parameter_count - 2; i < api->parameter_count; i++) {
        if (i < 0 || !draft->record->words[i])
            continue;

        if (api->parameters[i].role == ROLE_NEW_HANDLE)
            draft_attach(draft, i, (const void *)words[i], sizeof(uint64_t));
        else if (api->parameters[i].role == ROLE_NEW_HANDLES)
            attach_new_handles(draft, i, words);
    }
}
