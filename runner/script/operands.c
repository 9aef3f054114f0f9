#include "runner/script/operands.h"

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

static struct operand handle_of(const struct script_builder *builder, uint32_t id)
{
    const struct script_object *known = builder_object(builder, id);
    if (!known)
        return operand_number(0);
    if (known->object->kind == OBJECT_PLATFORM)
        return operand_slot(SLOT_PLATFORM);
    if (model_is_root_device(builder->model, id))
        return operand_slot(SLOT_DEVICE);
    return known->object->kind == OBJECT_HOST ? operand_in_arena(known->place)
                                              : operand_slot(known->slot);
}

static struct operand pointer_of(const struct script_builder *builder, const struct value *pointer)
{
    const struct script_object *region = builder_object(builder, pointer->object);
    bool is_in_arena = region && region->place;
    return operand_plus(is_in_arena ? operand_in_arena(region->place)
                                    : handle_of(builder, pointer->object),
                        pointer->number);
}

static struct operand put_string(struct script_builder *builder, const struct value *string)
{
    return script_put_bytes(&builder->script, string->bytes, value_byte_count(string) + 1);
}

struct operand operands_word(struct script_builder *builder, const struct value *value)
{
    switch (value->kind) {
    case VALUE_OBJECT:
        return handle_of(builder, value->object);
    case VALUE_POINTER:
        return pointer_of(builder, value);
    case VALUE_BYTES:
        return put_string(builder, value);
    default:
        return operand_number(value->number);
    }
}

static struct operand put_words(struct script_builder *builder, const struct value *list,
                                uint64_t length)
{
    size_t count = list->list.count;
    g_autofree struct operand *items = g_new(struct operand, count);
    g_autofree uint64_t *words = g_new(uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = operands_word(builder, &list->list.items[i]);
        words[i] = items[i].number;
    }
    if (count == 1 && length == 1 && items->kind == OPERAND_SLOT && items->number == 0)
        return operand_slot_address(items->slot);

    size_t padded = MAX(count, MIN(length, MOST_PADDED_ITEMS)) + 1;
    struct operand array = script_put(&builder->script, words, count * WORD, padded * WORD);
    for (size_t i = 0; i < count; i++) {
        if (items[i].kind != OPERAND_NUMBER)
            ADD_HELPER(builder, ACTION_STORE, operand_plus(array, i * WORD), items[i]);
    }
    return array;
}

/* ---- Bytes */

static const struct script_object *shared_region_at(const struct script_builder *builder,
                                                    uint64_t address)
{
    GTreeNode *above = g_tree_upper_bound(builder->shared_memory, GSIZE_TO_POINTER(address));
    GTreeNode *node =
        above ? g_tree_node_previous(above) : g_tree_node_last(builder->shared_memory);
    const struct script_object *region = node ? g_tree_node_value(node) : NULL;
    bool is_inside = region && address && address - region->object->address <= region->size;
    return is_inside ? region : NULL;
}

/* Data may hold SVM addresses, as a linked list does. Any aligned word that is one is moved. */
static void relocate(struct script_builder *builder, struct operand copy, GBytes *bytes,
                     size_t first)
{
    size_t size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    if (!data || g_tree_nnodes(builder->shared_memory) == 0)
        return;

    for (size_t at = first; at + WORD <= size; at += WORD) {
        uint64_t address;
        memcpy(&address, data + at, WORD);
        const struct script_object *region = shared_region_at(builder, address);
        if (region)
            ADD_HELPER(builder, ACTION_STORE, operand_plus(copy, at),
                       operand_plus(operand_slot(region->slot), address - region->object->address));
    }
}

struct operand operands_put_bytes(struct script_builder *builder, const struct value *value,
                                  uint64_t length)
{
    struct operand handle = handle_of(builder, value->object);
    if (handle.kind == OPERAND_SLOT && length <= WORD)
        return operand_slot_address(handle.slot);

    struct operand copy =
        script_put_bytes(&builder->script, value->bytes, CLAMP(length, WORD, MOST_PADDED_BYTES));
    relocate(builder, copy, value->bytes, 0);
    if (value->object)
        ADD_HELPER(builder, ACTION_STORE, copy, handle);
    return copy;
}

/* Puts into a region what the application had there. Null where it is there already. */
static struct step *fill_region(struct script_builder *builder, const struct value *pointer,
                                bool is_host_write)
{
    struct script_object *region = builder_object(builder, pointer->object);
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
    struct operand copy = script_put_bytes(&builder->script, pointer->bytes, 0);
    relocate(builder, copy, pointer->bytes, -(region->object->address + pointer->number) % WORD);
    return ADD_HELPER(builder, ACTION_COPY, pointer_of(builder, pointer), copy,
                      operand_number(count), operand_number(CLAMP(pointer->size, count, room)));
}

/* A large upload from memory with no other part to replay is read straight from the script. */
static struct operand source_of(struct script_builder *builder, const struct value *pointer)
{
    const struct script_object *region = builder_object(builder, pointer->object);
    bool is_plain = region && region->object->kind == OBJECT_HOST && !region->is_adopted &&
                    !region->guarded && !region->is_freed_later &&
                    g_tree_nnodes(builder->shared_memory) == 0;
    if (is_plain && pointer->size >= LARGE_UPLOAD && pointer->size == value_byte_count(pointer))
        return script_put_bytes(&builder->script, pointer->bytes, 0);

    fill_region(builder, pointer, false);
    return operands_word(builder, pointer);
}

/* ---- Outputs */

static struct operand put_lengths(struct script_builder *builder, const struct call *call,
                                  uint64_t length)
{
    SCOPED(value) lengths = {.kind = VALUE_LIST};
    FOR_EACH (string, call->arguments[api_find_role(call->id, ROLE_STRINGS)].list)
        value_append(&lengths, value_number(value_byte_count(string)));
    return put_words(builder, &lengths, length);
}

struct operand operands_put_output(struct script_builder *builder, const struct call *call,
                                   int position)
{
    const struct api_parameter *parameter = &call_api(call)->parameters[position];
    uint64_t length = parameter->length == API_NONE ? 1 : length_of(call, parameter);
    uint64_t size = MIN(length, MOST_PADDED_BYTES) * (parameter->item_size ?: WORD);
    return script_put(&builder->script, NULL, 0, CLAMP(size, LEAST_OUTPUT_SIZE, MOST_PADDED_BYTES));
}

/* The slots of objects that one call makes follow each other, so that the driver can fill them. */
static struct operand put_new_handles(struct script_builder *builder, const struct value *list,
                                      uint64_t length)
{
    uint32_t first = builder->script.header.slot_count;
    builder->script.header.slot_count += MAX(list->list.count, MIN(length, MOST_PADDED_ITEMS)) + 1;
    for (size_t i = 0; i < list->list.count; i++) {
        struct script_object *made = builder_object(builder, list->list.items[i].object);
        if (made)
            made->slot = first + i;
    }
    return operand_slot_address(first);
}

static struct operand register_callback(struct script_builder *builder, const struct value *value,
                                        const struct api_parameter *parameter)
{
    struct script_object *callback = builder_object(builder, value->object);
    if (callback)
        callback->callback = script_add_callback(&builder->script);
    return (struct operand){.kind = OPERAND_CALLBACK, .number = parameter->callback};
}

static struct operand user_data_of(const struct script_builder *builder, const struct call *call)
{
    int position = api_find_role(call->id, ROLE_CALLBACK);
    const struct script_object *callback =
        position == API_NONE ? NULL : builder_object(builder, call->arguments[position].object);
    return operand_number(callback ? callback->callback : 0);
}

/* ---- Calls */

static struct operand operand_by_role(struct script_builder *builder, const struct call *call,
                                      const struct api_parameter *parameter,
                                      const struct value *value)
{
    uint64_t length = length_of(call, parameter);
    struct script_object *known = builder_object(builder, value->object);

    switch (parameter->role) {
    case ROLE_NEW_HANDLE:
        return operand_slot_address(known ? known->slot : SLOT_UNUSED);
    case ROLE_NEW_HANDLES:
        return put_new_handles(builder, value, length);
    case ROLE_LENGTHS:
        return put_lengths(builder, call, length);
    case ROLE_OUTPUT:
        return operands_put_output(builder, call, (int)(value - call->arguments));
    case ROLE_CALLBACK:
        return register_callback(builder, value, parameter);
    case ROLE_BYTES:
    case ROLE_KERNEL_ARGUMENT:
        return value->kind == VALUE_LIST ? put_words(builder, value, 0)
                                         : operands_put_bytes(builder, value, length);
    case ROLE_READ_POINTER:
        return source_of(builder, value);
    case ROLE_WRITE_POINTER:
        if (known)
            known->copied = NULL;
        return operands_word(builder, value);
    default:
        return value->kind == VALUE_LIST ? put_words(builder, value, length)
                                         : operands_word(builder, value);
    }
}

static struct operand operand_of(struct script_builder *builder, const struct call *call,
                                 int position)
{
    const struct api_parameter *parameter = &call_api(call)->parameters[position];
    const struct value *value = &call->arguments[position];
    if (value->kind == VALUE_WILD)
        return operand_number(value->number);
    if (parameter->role == ROLE_STATUS)
        return (struct operand){.kind = OPERAND_STATUS};
    if (parameter->role == ROLE_USER_DATA)
        return user_data_of(builder, call);
    if (value->kind == VALUE_NULL)
        return operand_number(0);

    struct operand operand;
    if (device_replay(builder->device)->put_argument(builder, call, position, &operand))
        return operand;
    return operand_by_role(builder, call, parameter, value);
}

static struct step *add_host_step(struct script_builder *builder, const struct call *call)
{
    const struct script_object *region = NULL;
    switch (call->id) {
    case CALL_hostWrite:
        return fill_region(builder, &call->arguments[hostWrite_pointer], true);
    case CALL_hostFree:
        region = builder_object(builder, call->arguments[hostFree_pointer].object);
        return region && region->object->kind == OBJECT_HOST ? arena_forbid(builder, region) : NULL;
    case CALL_hostPoll:
        return ADD_HELPER(builder, ACTION_POLL,
                          operands_word(builder, &call->arguments[hostPoll_event]));
    case CALL_hostExit:
        builder->has_exited = true;
        return script_add_step(&builder->script, &builder->origin, ACTION_EXIT, NULL, 0);
    default:
        return NULL;
    }
}

static struct step *add_api_call(struct script_builder *builder, const struct call *call)
{
    struct operand operands[API_MAX_PARAMETERS];
    int count = call_api(call)->parameter_count;
    for (int i = 0; i < count; i++)
        operands[i] = operand_of(builder, call, i);

    const struct script_object *made = builder_object(builder, call->result.object);
    struct step *step =
        script_add_step(&builder->script, &builder->origin, call->id, operands, count);
    step->result_slot = made ? made->slot : SLOT_UNUSED;
    return step;
}

struct step *operands_add_call(struct script_builder *builder, const struct call *call,
                               uint32_t index)
{
    struct step *step =
        call_has(call, EFFECT_HOST) ? add_host_step(builder, call) : add_api_call(builder, call);
    if (step)
        builder->script.origins.items[step - builder->script.steps.items].call = index;
    return step;
}
