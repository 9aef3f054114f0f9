#include "collector/recorder/attachments/arguments.h"

#include "collector/recorder/attachments/contents.h"
#include "collector/recorder/capture.h"
#include "collector/recorder/journal/layouts.h"
#include "collector/recorder/journal/peek.h"
#include "collector/recorder/objects/objects.h"
#include "source/includes/pack.h"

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

static void attach_string(struct pending_record *pending, int position)
{
    const char *string = pointer_at(pending->record, position);
    ssize_t length = peek_string_length(string);
    if (length < 0)
        pending_attach_unreadable(pending, position);
    else
        pending_attach(pending, position, string, length);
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

static void attach_strings(struct pending_record *pending, int position, size_t size)
{
    const struct journal_record *record = pending->record;
    int lengths_position = api_find_role(record->call, ROLE_LENGTHS);
    const size_t *lengths =
        lengths_position == API_NONE ? NULL : pointer_at(record, lengths_position);
    const char *const *strings = pointer_at(record, position);

    if (lengths && !peek_is_readable(lengths, size)) {
        pending_attach_unreadable(pending, lengths_position);
        return;
    }
    if (!peek_is_readable(strings, size)) {
        pending_attach_unreadable(pending, position);
        return;
    }

    SCOPED_PACK pack = {0};
    bool is_text = position != api_find_meaning(record->call, MEANS_BINARY);
    for (size_t i = 0; i < size / sizeof *strings; i++)
        pack_string(&pack, strings[i], lengths ? lengths[i] : 0, is_text);
    pending_attach(pending, position, pack.bytes, pack.size);
}

static bool is_a_handle(const void *pointer, size_t size)
{
    uint64_t handle;
    if (size != sizeof handle || !peek(&handle, pointer, size))
        return false;

    LOCK_SCOPE;
    return objects_match_argument(&handle, size) != NULL;
}

/* The application's data: scalar arguments, patterns to fill with, and a program's constants. */
static bool is_withheld(const struct journal_record *record, int position, size_t size)
{
    if (!session.no_data)
        return false;
    if (record_has(record, EFFECT_BIND))
        return !is_a_handle(pointer_at(record, position), size);
    return record_has(record, EFFECT_TRANSFER) ||
           (record_has(record, EFFECT_CONFIGURE) &&
            api_find_meaning(record->call, MEANS_PROGRAM) != API_NONE);
}

static void attach_bytes(struct pending_record *pending, int position,
                         const struct api_parameter *parameter)
{
    struct journal_record *record = pending->record;
    size_t size = array_size(record, parameter);
    if (is_withheld(record, position, size))
        record_attach_data(record, position, (struct journal_data){.size = size});
    else if (parameter->length == API_NONE)
        capture_of(record)->attach(pending, position);
    else
        pending_attach_checked(pending, position, pointer_at(record, position), size);
}

static bool lies_in_svm(uint64_t address)
{
    LOCK_SCOPE;
    const struct live_object *region = objects_find_svm(address);
    return region && region->references > 0;
}

static void attach_memory(struct pending_record *pending, int position,
                          const struct api_parameter *parameter)
{
    const struct journal_record *record = pending->record;
    size_t size = parameter->length == API_NONE ? capture_of(record)->extent(record)
                                                : record->words[parameter->length];
    bool is_read = parameter->role == ROLE_READ_POINTER;

    /* What a copy within SVM reads is the work of earlier commands, which a replay does again. */
    if (is_read && layouts[record->call].writes_pointer && lies_in_svm(record->words[position]))
        is_read = false;

    if (is_read)
        contents_attach(pending, position, pointer_at(record, position), size);
    else
        record_attach_data(pending->record, position, (struct journal_data){.size = size});
}

static void attach_input(struct pending_record *pending, int position,
                         const struct api_parameter *parameter)
{
    const struct journal_record *record = pending->record;
    const void *pointer = pointer_at(record, position);

    switch (parameter->role) {
    case ROLE_HANDLES:
    case ROLE_SIZES:
    case ROLE_POINTERS:
        return pending_attach_checked(pending, position, pointer, array_size(record, parameter));
    case ROLE_BYTES:
    case ROLE_KERNEL_ARGUMENT:
        return attach_bytes(pending, position, parameter);
    case ROLE_IMAGE_FORMAT:
    case ROLE_IMAGE_DESC:
    case ROLE_PROPERTIES:
        return capture_of(record)->attach(pending, position);
    case ROLE_STRING:
        return attach_string(pending, position);
    case ROLE_STRINGS:
        return attach_strings(pending, position, array_size(record, parameter));
    case ROLE_READ_POINTER:
    case ROLE_WRITE_POINTER:
        return attach_memory(pending, position, parameter);
    default:
        return;
    }
}

void arguments_attach_inputs(struct pending_record *pending)
{
    const struct api_call *api = &api_calls[pending->record->call];
    for (int i = 0; i < api->parameter_count; i++) {
        if (pending->record->words[i])
            attach_input(pending, i, &api->parameters[i]);
    }
}

static void attach_new_handles(struct pending_record *pending, int position, const uint64_t *words)
{
    uint32_t capacity = words[position - 1];
    uint32_t count = *(const uint32_t *)words[position + 1];
    size_t size = (count < capacity ? count : capacity) * sizeof(uint64_t);
    pending_attach(pending, position, (const void *)words[position], size);
}

/* A call returns handles through one of its last two parameters. */
void arguments_attach_outputs(struct pending_record *pending, const uint64_t *words)
{
    const struct api_call *api = &api_calls[pending->record->call];
    for (int i = api->parameter_count - 2; i < api->parameter_count; i++) {
        if (i < 0 || !pending->record->words[i])
            continue;

        if (api->parameters[i].role == ROLE_NEW_HANDLE)
            pending_attach(pending, i, (const void *)words[i], sizeof(uint64_t));
        else if (api->parameters[i].role == ROLE_NEW_HANDLES)
            attach_new_handles(pending, i, words);
    }
}
