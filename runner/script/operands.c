#include "runner/script/operands.h"

#include "api/opencl/table/binaries_query.h"
#include "api/opencl/table/types.h"
#include "runner/script/arena.h"

/* A count or size that the trace's own items do not back is believed only this far. */
enum {
    MOST_PADDED_ITEMS = 4096,
    MOST_PADDED_BYTES = 16 << 20,
};

enum {
    LEAST_OUTPUT_SIZE = 16,
    LARGE_UPLOAD = 1 << 20,
    WORD = sizeof(uint64_t),
};

/* The items or bytes that the driver will take the parameter to have. */
static uint64_t length_of(const struct call *call, const struct api_parameter *parameter)
{
    if (parameter->length == API_NONE)
        return parameter->fixed_length;
    return call->arguments[parameter->length].number;
}

static struct operand handle_of(const struct staging *staging, uint32_t id)
{
    const struct staged_object *staged = staging_object(staging, id);
    if (!staged)
        return id == THE_DEVICE ? operand_slot(SLOT_DEVICE) : operand_number(0);
    if (staged->object->kind == OBJECT_PLATFORM)
        return operand_slot(SLOT_PLATFORM);
    if (staged->object->kind == OBJECT_DEVICE && !staged->made_at)
        return operand_slot(SLOT_DEVICE);
    return staged->object->kind == OBJECT_HOST ? operand_in_arena(staged->place)
                                               : operand_slot(staged->slot);
}

static struct operand pointer_of(const struct staging *staging, const struct value *pointer)
{
    const struct staged_object *region = staging_object(staging, pointer->object);
    bool is_in_arena = region && region->place;
    return operand_plus(is_in_arena ? operand_in_arena(region->place)
                                    : handle_of(staging, pointer->object),
                        pointer->number);
}

static struct operand put_string(struct staging *staging, const struct value *string)
{
    return script_put_bytes(&staging->script, string->bytes, value_byte_count(string) + 1);
}

static struct operand word_of(struct staging *staging, const struct value *value)
{
    switch (value->kind) {
    case VALUE_OBJECT:
        return handle_of(staging, value->object);
    case VALUE_POINTER:
        return pointer_of(staging, value);
    case VALUE_BYTES:
        return put_string(staging, value);
    default:
        return operand_number(value->number);
    }
}

static struct operand put_words(struct staging *staging, const struct value *list, uint64_t length)
{
    size_t count = list->list.count;
    g_autofree struct operand *items = g_new(struct operand, count);
    g_autofree uint64_t *words = g_new(uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = word_of(staging, &list->list.items[i]);
        words[i] = items[i].number;
    }
    if (count == 1 && length == 1 && items->kind == OPERAND_SLOT && items->number == 0)
        return operand_slot_address(items->slot);

    size_t padded = MAX(count, MIN(length, MOST_PADDED_ITEMS)) + 1;
    struct operand array = script_put(&staging->script, words, count * WORD, padded * WORD);
    for (size_t i = 0; i < count; i++) {
        if (items[i].kind != OPERAND_NUMBER)
            STAGE_HELP(staging, ACTION_STORE, operand_plus(array, i * WORD), items[i]);
    }
    return array;
}

/* ---- Bytes */

static const struct staged_object *shared_region_at(const struct staging *staging, uint64_t address)
{
    GTreeNode *above = g_tree_upper_bound(staging->shared_memory, GSIZE_TO_POINTER(address));
    GTreeNode *node =
        above ? g_tree_node_previous(above) : g_tree_node_last(staging->shared_memory);
    const struct staged_object *region = node ? g_tree_node_value(node) : NULL;
    bool is_inside = region && address && address - region->object->address <= region->size;
    return is_inside ? region : NULL;
}

/* Data may hold SVM addresses, as a linked list does. Any aligned word that is one is moved. */
static void relocate(struct staging *staging, struct operand copy, GBytes *bytes, size_t first)
{
    size_t size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    if (!data || g_tree_nnodes(staging->shared_memory) == 0)
        return;

    for (size_t at = first; at + WORD <= size; at += WORD) {
        uint64_t address;
        memcpy(&address, data + at, WORD);
        const struct staged_object *region = shared_region_at(staging, address);
        if (region)
            STAGE_HELP(staging, ACTION_STORE, operand_plus(copy, at),
                       operand_plus(operand_slot(region->slot), address - region->object->address));
    }
}

static struct operand put_bytes(struct staging *staging, const struct value *value, uint64_t length)
{
    struct operand handle = handle_of(staging, value->object);
    if (handle.kind == OPERAND_SLOT && length <= WORD)
        return operand_slot_address(handle.slot);

    struct operand copy =
        script_put_bytes(&staging->script, value->bytes, CLAMP(length, WORD, MOST_PADDED_BYTES));
    relocate(staging, copy, value->bytes, 0);
    if (value->object)
        STAGE_HELP(staging, ACTION_STORE, copy, handle);
    return copy;
}

/* Puts into a region what the application had there. Null where it is there already. */
static struct step *fill_region(struct staging *staging, const struct value *pointer,
                                bool is_host_write)
{
    struct staged_object *region = staging_object(staging, pointer->object);
    if (!region || pointer->number > region->size || (pointer->is_fed && !pointer->bytes))
        return NULL;

    /* Memory that a driver shares keeps what kernels left in it, unless the trace knows better. */
    bool is_shared = region->is_adopted || region->object->kind != OBJECT_HOST;
    bool is_unchanged = region->copied == pointer->bytes && region->copied_at == pointer->number &&
                        pointer->size == value_byte_count(pointer);
    if (is_shared ? !pointer->bytes && !is_host_write : is_unchanged)
        return NULL;
    region->copied = pointer->bytes;
    region->copied_at = pointer->number;

    uint64_t room = region->size - pointer->number;
    uint64_t count = MIN(value_byte_count(pointer), room);
    struct operand copy = script_put_bytes(&staging->script, pointer->bytes, 0);
    relocate(staging, copy, pointer->bytes, -(region->object->address + pointer->number) % WORD);
    return STAGE_HELP(staging, ACTION_COPY, pointer_of(staging, pointer), copy,
                      operand_number(count), operand_number(CLAMP(pointer->size, count, room)));
}

/* A large upload from memory with no other part to replay is read straight from the script. */
static struct operand source_of(struct staging *staging, const struct value *pointer)
{
    const struct staged_object *region = staging_object(staging, pointer->object);
    bool is_plain = region && region->object->kind == OBJECT_HOST && !region->is_adopted &&
                    !region->guarded && !region->is_freed_later &&
                    g_tree_nnodes(staging->shared_memory) == 0;
    if (is_plain && pointer->size >= LARGE_UPLOAD && pointer->size == value_byte_count(pointer))
        return script_put_bytes(&staging->script, pointer->bytes, 0);

    fill_region(staging, pointer, false);
    return word_of(staging, pointer);
}

/* ---- Structs and outputs */

static struct operand put_image_format(struct staging *staging, const struct value *items)
{
    cl_image_format format = {
        value_item(items, IMAGE_CHANNEL_ORDER)->number,
        value_item(items, IMAGE_CHANNEL_TYPE)->number,
    };
    return script_put(&staging->script, &format, sizeof format, 0);
}

static struct operand put_image_desc(struct staging *staging, const struct value *items)
{
    cl_image_desc desc = {
        .image_type = value_item(items, IMAGE_TYPE)->number,
        .image_width = value_item(items, IMAGE_WIDTH)->number,
        .image_height = value_item(items, IMAGE_HEIGHT)->number,
        .image_depth = value_item(items, IMAGE_DEPTH)->number,
        .image_array_size = value_item(items, IMAGE_ARRAY_SIZE)->number,
        .image_row_pitch = value_item(items, IMAGE_ROW_PITCH)->number,
        .image_slice_pitch = value_item(items, IMAGE_SLICE_PITCH)->number,
        .num_mip_levels = value_item(items, IMAGE_MIP_LEVELS)->number,
        .num_samples = value_item(items, IMAGE_SAMPLES)->number,
    };
    struct operand copy = script_put(&staging->script, &desc, sizeof desc, 0);
    struct operand buffer = word_of(staging, value_item(items, IMAGE_BUFFER));
    STAGE_HELP(staging, ACTION_STORE, operand_plus(copy, offsetof(cl_image_desc, buffer)), buffer);
    return copy;
}

static struct operand put_lengths(struct staging *staging, const struct call *call, uint64_t length)
{
    SCOPED(value) lengths = {.kind = VALUE_LIST};
    FOR_EACH (string, call->arguments[api_find_role(call->id, ROLE_STRINGS)].list)
        value_append(&lengths, value_number(value_byte_count(string)));
    return put_words(staging, &lengths, length);
}

static struct operand put_output(struct staging *staging, const struct api_parameter *parameter,
                                 uint64_t length)
{
    uint64_t size = MIN(length, MOST_PADDED_BYTES) * (parameter->item_size ?: WORD);
    return script_put(&staging->script, NULL, 0, CLAMP(size, LEAST_OUTPUT_SIZE, MOST_PADDED_BYTES));
}

static struct operand put_answer(struct staging *staging, const struct api_parameter *parameter,
                                 const struct value *value, uint64_t length)
{
    struct operand answer =
        put_output(staging, parameter, parameter->length == API_NONE ? 1 : length);
    struct operand room = operand_number(0);

    SCOPED(value) entries = binaries_query_entries(value);
    for (size_t i = 0; i < MIN(entries.list.count, length / WORD); i++) {
        const struct value *entry = &entries.list.items[i];
        if (entry->kind == VALUE_OUTPUT && room.kind == OPERAND_NUMBER)
            room = script_put(&staging->script, NULL, 0, BINARY_ROOM);
        STAGE_HELP(staging, ACTION_STORE, operand_plus(answer, i * WORD),
                   entry->kind == VALUE_OUTPUT ? room : operand_number(entry->number));
    }
    return answer;
}

/* The slots of objects that one call makes follow each other, so that the driver can fill them. */
static struct operand put_new_handles(struct staging *staging, const struct value *list,
                                      uint64_t length)
{
    uint32_t first = staging->script.header.slot_count;
    staging->script.header.slot_count += MAX(list->list.count, MIN(length, MOST_PADDED_ITEMS)) + 1;
    for (size_t i = 0; i < list->list.count; i++) {
        struct staged_object *made = staging_object(staging, list->list.items[i].object);
        if (made)
            made->slot = first + i;
    }
    return operand_slot_address(first);
}

static struct operand register_callback(struct staging *staging, const struct value *value,
                                        const struct api_parameter *parameter)
{
    struct staged_object *callback = staging_object(staging, value->object);
    if (callback)
        callback->callback = script_add_callback(&staging->script);
    return (struct operand){.kind = OPERAND_CALLBACK, .number = parameter->callback};
}

static struct operand user_data_of(const struct staging *staging, const struct call *call)
{
    const struct staged_object *callback =
        staging_object(staging, call_argument(call, "notify")->object);
    return operand_number(callback ? callback->callback : 0);
}

/* ---- Calls */

static struct operand operand_by_role(struct staging *staging, const struct call *call,
                                      const struct api_parameter *parameter,
                                      const struct value *value)
{
    uint64_t length = length_of(call, parameter);
    struct staged_object *staged = staging_object(staging, value->object);

    switch (parameter->role) {
    case ROLE_NEW_HANDLE:
        return operand_slot_address(staged ? staged->slot : SLOT_UNUSED);
    case ROLE_NEW_HANDLES:
        return put_new_handles(staging, value, length);
    case ROLE_IMAGE_FORMAT:
        return put_image_format(staging, value);
    case ROLE_IMAGE_DESC:
        return put_image_desc(staging, value);
    case ROLE_LENGTHS:
        return put_lengths(staging, call, length);
    case ROLE_OUTPUT:
        return put_answer(staging, parameter, value, length);
    case ROLE_CALLBACK:
        return register_callback(staging, value, parameter);
    case ROLE_BYTES:
    case ROLE_KERNEL_ARGUMENT:
        return value->kind == VALUE_LIST ? put_words(staging, value, 0)
                                         : put_bytes(staging, value, length);
    case ROLE_READ_POINTER:
        return source_of(staging, value);
    case ROLE_WRITE_POINTER:
        if (staged)
            staged->copied = NULL;
        return word_of(staging, value);
    default:
        return value->kind == VALUE_LIST ? put_words(staging, value, length)
                                         : word_of(staging, value);
    }
}

static struct operand operand_of(struct staging *staging, const struct call *call, int position)
{
    const struct api_parameter *parameter = &call_api(call)->parameters[position];
    const struct value *value = &call->arguments[position];
    if (value->kind == VALUE_WILD)
        return operand_number(value->number);
    if (parameter->role == ROLE_STATUS)
        return (struct operand){.kind = OPERAND_STATUS};
    if (parameter->role == ROLE_USER_DATA)
        return user_data_of(staging, call);
    if (value->kind == VALUE_NULL)
        return operand_number(0);
    return operand_by_role(staging, call, parameter, value);
}

static struct step *stage_host_step(struct staging *staging, const struct call *call)
{
    const struct staged_object *region = NULL;
    switch (call->id) {
    case CALL_hostWrite:
        return fill_region(staging, &call->arguments[hostWrite_pointer], true);
    case CALL_hostFree:
        region = staging_object(staging, call->arguments[hostFree_pointer].object);
        return region && region->object->kind == OBJECT_HOST ? arena_forbid(staging, region) : NULL;
    case CALL_hostPoll:
        return STAGE_HELP(staging, ACTION_POLL, word_of(staging, &call->arguments[hostPoll_event]));
    case CALL_hostExit:
        staging->has_exited = true;
        return script_add_step(&staging->script, &staging->origin, ACTION_EXIT, NULL, 0);
    default:
        return NULL;
    }
}

static struct step *stage_api_call(struct staging *staging, const struct call *call)
{
    struct operand operands[API_MAX_PARAMETERS];
    int count = call_api(call)->parameter_count;
    for (int i = 0; i < count; i++)
        operands[i] = operand_of(staging, call, i);

    const struct staged_object *made = staging_object(staging, call->result.object);
    struct step *step =
        script_add_step(&staging->script, &staging->origin, call->id, operands, count);
    step->result_slot = made ? made->slot : SLOT_UNUSED;
    return step;
}

struct step *operands_stage_call(struct staging *staging, const struct call *call, uint32_t index)
{
    struct step *step = call_has(call, EFFECT_HOST) ? stage_host_step(staging, call)
                                                    : stage_api_call(staging, call);
    if (step)
        staging->script.origins.items[step - staging->script.steps.items].call = index;
    return step;
}
