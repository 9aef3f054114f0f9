#include "core/edit/calls.h"

#include "core/trace/api_model.h"

static const struct value no_value;

bool call_makes_buffer(const struct call *call)
{
    if (call_api(call)->result_kind != OBJECT_MEM || !call->result.object)
        return false;

    struct new_memory memory = call_api_model(call)->new_memory(call);
    return memory.form == FORM_BUFFER && call_value(call, MEANS_SIZE)->kind == VALUE_NUMBER;
}

bool call_makes_memory(const struct call *call)
{
    bool allocates = call_api(call)->result_kind == OBJECT_SVM && call->result.object &&
                     call_api_model(call)->has_one_address_space &&
                     api_find_meaning(call->id, MEANS_PROGRAM) == API_NONE;
    return allocates || call_makes_buffer(call);
}

bool call_uses_host_memory(const struct call *call)
{
    return call_makes_buffer(call) && call_api_model(call)->new_memory(call).host;
}

const struct value *call_kernel_list(const struct call *call)
{
    int position = api_find_role(call->id, ROLE_NEW_HANDLES);
    if (position == API_NONE || call_api(call)->parameters[position].kind != OBJECT_KERNEL)
        return NULL;
    return &call->arguments[position];
}

static bool is_queue_setting(const struct call *call, int position)
{
    const struct api_parameter *parameter = &call_api(call)->parameters[position];
    return call_api(call)->result_kind == OBJECT_QUEUE &&
           (parameter->role == ROLE_PROPERTIES || parameter->constants == CONSTANTS_QUEUE_FLAGS);
}

size_t call_count_queue_settings(const struct call *call)
{
    size_t count = 0;
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        const struct value *value = &call->arguments[i];
        if (is_queue_setting(call, i))
            count += value->kind == VALUE_NUMBER ? value->number != 0 : value->list.count;
    }
    return count;
}

void call_drop_queue_settings(struct call *call)
{
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        struct value *value = &call->arguments[i];
        if (is_queue_setting(call, i))
            value_replace(value, value->kind == VALUE_NUMBER ? value_number(0) : (struct value){0});
    }
}

const struct value *call_upload(const struct call *call)
{
    int position = api_find_role(call->id, ROLE_READ_POINTER);
    return position == API_NONE ? &no_value : &call->arguments[position];
}

const struct value *call_scalar(const struct call *call)
{
    int position = api_find_role(call->id, ROLE_KERNEL_ARGUMENT);
    if (position == API_NONE || call->arguments[position].object)
        return &no_value;
    return &call->arguments[position];
}

struct value *call_edit_value(struct call *call, enum api_meaning meaning)
{
    return &call->arguments[api_find_meaning(call->id, meaning)];
}

struct value *call_edit_upload(struct call *call)
{
    return &call->arguments[api_find_role(call->id, ROLE_READ_POINTER)];
}

void call_set_upload(struct call *call, GBytes *contents)
{
    struct value *upload = call_edit_upload(call);
    const uint8_t *bytes = contents ? g_bytes_get_data(contents, NULL) : NULL;
    size_t size = bytes ? MIN(g_bytes_get_size(contents), upload->size) : 0;
    while (size > 0 && bytes[size - 1] == 0)
        size--;

    GBytes *trimmed = size > 0 ? g_bytes_new_from_bytes(contents, 0, size) : NULL;
    g_bytes_unref(upload->bytes);
    upload->bytes = trimmed;
    upload->exactness = DATA_EXACT;
}

void call_set_scalar(struct call *call, const void *data, size_t size)
{
    value_replace(call_edit_value(call, MEANS_ARGUMENT), value_bytes(data, size));
    call_edit_value(call, MEANS_SIZE)->number = size;
}

void call_zero_scalar(struct call *call)
{
    size_t size = value_byte_count(call_scalar(call));
    g_autofree void *zeros = g_malloc0(size);
    call_set_scalar(call, zeros, size);
}

void launch_fill_argument(struct call *launch, size_t index, size_t offset, size_t size,
                          uint32_t word)
{
    if (index >= call_value(launch, MEANS_ARGUMENTS)->list.count)
        return;

    struct value *argument = &call_edit_value(launch, MEANS_ARGUMENTS)->list.items[index];
    size_t whole = argument->kind == VALUE_BYTES ? value_byte_count(argument) : sizeof(uint64_t);
    g_autofree char *bytes = g_malloc0(whole + 1);
    if (value_byte_count(argument) > 0)
        memcpy(bytes, g_bytes_get_data(argument->bytes, NULL),
               MIN(value_byte_count(argument), whole));

    for (size_t at = offset; at < whole && at - offset < size; at++)
        bytes[at] = ((const char *)&word)[at % sizeof word];
    value_replace(argument, value_bytes(bytes, whole));
}

void call_set_wait_list(struct call *call, struct value events)
{
    call_edit_value(call, MEANS_WAIT_COUNT)->number = events.list.count;
    value_replace(call_edit_value(call, MEANS_WAIT_LIST), events);
}
