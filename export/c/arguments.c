#include "export/c/arguments.h"

#include <inttypes.h>

#include "export/c/data.h"
#include "export/c/helpers.h"
#include "export/listing/contents.h"

enum {
    LARGEST_ANSWER = 1 << 28, /* in items */
    LARGEST_LOCAL_ANSWER = 256,
};

const char *c_address(struct listing *listing, const char *type, const struct value *value)
{
    if (value->kind != VALUE_WILD)
        return "NULL";
    return listing_format(listing, "(%s)%#" PRIx64, type, value->number);
}

/* The variable, if the program has one for the value by now. */
static const struct variable *declared(const struct listing *listing, const struct value *value)
{
    const struct variable *variable = variable_of(&listing->variables, value->object);
    bool exists =
        variable && (variable->is_made || variable->is_shared || variable_is_chosen(variable));
    return exists ? variable : NULL;
}

const char *c_handle(struct listing *listing, const struct value *value, enum object_kind kind)
{
    const struct variable *variable = declared(listing, value);
    if (!variable)
        return c_address(listing, c_handle_type(listing, kind), value);
    if (variable->object->kind == kind)
        return variable->name;
    return listing_format(listing, "(%s)%s", c_handle_type(listing, kind), variable->name);
}

const char *c_pointer(struct listing *listing, const struct value *value)
{
    const struct variable *region = variable_of(&listing->variables, value->object);
    bool is_anonymous = region && listing_is_anonymous(listing, region);
    if (!region || !(is_anonymous || declared(listing, value)))
        return c_address(listing, "void *", value);

    const char *start = is_anonymous ? c_allocation(listing, region) : region->name;
    uint64_t offset = value->kind == VALUE_POINTER ? MIN(value->number, region->size) : 0;
    if (offset == 0)
        return start;
    if (is_anonymous || !variable_is_region(region))
        return listing_format(listing, "(char *)%s + %" PRIu64, start, offset);
    return listing_format(listing, "%s + %s", start,
                          listing_counter(listing, offset / region->type.size));
}

/* ---- Numbers and single values */

static const char *argument_size(const struct c_argument *argument)
{
    struct listing *listing = argument->listing;
    const struct value *bytes = call_value(argument->call, MEANS_ARGUMENT);
    if (argument->value->number != value_byte_count(bytes))
        return NULL;

    const struct variable *handle = contents_as_handle(listing, argument->call);
    if (handle && value_byte_count(bytes) == sizeof(void *))
        return listing_format(listing, "sizeof(%s)", c_handle_type(listing, handle->object->kind));

    struct elements numbers = contents_as_numbers(listing, argument->call, bytes);
    return numbers.count == 1
               ? listing_format(listing, "sizeof(%s)", c_number_type(listing, &numbers.type))
               : NULL;
}

static const char *number(const struct c_argument *argument)
{
    const struct call *call = argument->call;
    bool sizes_argument = call_binds_bytes(call) && argument->parameter->meaning == MEANS_SIZE;
    const char *size = sizes_argument ? argument_size(argument) : NULL;
    if (size)
        return size;

    uint64_t value = argument->value->number;
    if (parameter_may_count(call, argument->parameter))
        return listing_counter(argument->listing, value);
    return listing_constant(
        argument->listing, argument->parameter->constants,
        argument->listing->api->c->is_wide(argument->parameter->type) ? value : (uint32_t)value);
}

static const char *handle(const struct c_argument *argument)
{
    return c_handle(argument->listing, argument->value, argument->parameter->kind);
}

static const char *pointer(const struct c_argument *argument)
{
    return c_pointer(argument->listing, argument->value);
}

static const char *string(const struct c_argument *argument)
{
    return c_string(argument->listing, argument->parameter->name, argument->value->bytes);
}

static const char *callback(const struct c_argument *argument)
{
    struct listing *listing = argument->listing;
    const struct routine *routine =
        routine_of_callback(&listing->routines, argument->value->object);
    if (routine && listing->trace->calls.items[routine->registered_at] == argument->call)
        return routine->name;

    listing->needs |= C_IDLE_CALLBACKS << argument->parameter->callback;
    return callback_name(argument->parameter->callback);
}

/* ---- Lists */

typedef const char *item_writer(const struct c_argument *list, size_t index);

static const char *array(const struct c_argument *argument, const char *type, item_writer *write)
{
    SCOPED(string_list) items = {0};
    size_t count = MAX(argument->value->list.count, MAX(argument->parameter->fixed_length, 1));
    for (size_t i = 0; i < count; i++)
        string_list_add(&items, "%s", write(argument, i));

    return listing_format(argument->listing, "(%s[]){%s}", type,
                          listing_join(argument->listing, &items));
}

static const char *handle_item(const struct c_argument *list, size_t index)
{
    return c_handle(list->listing, value_item(list->value, index), list->parameter->kind);
}

static const char *handles(const struct c_argument *argument)
{
    const struct variable *first = declared(argument->listing, value_item(argument->value, 0));
    if (argument->value->list.count == 1 && first &&
        first->object->kind == argument->parameter->kind)
        return listing_format(argument->listing, "&%s", first->name);
    return array(argument, c_handle_type(argument->listing, argument->parameter->kind),
                 handle_item);
}

static const char *size_item(const struct c_argument *list, size_t index)
{
    return listing_counter(list->listing, value_item(list->value, index)->number);
}

static const char *sizes(const struct c_argument *argument)
{
    return array(argument, "size_t", size_item);
}

static const char *pointer_item(const struct c_argument *list, size_t index)
{
    return c_pointer(list->listing, value_item(list->value, index));
}

static const char *pointers(const struct c_argument *argument)
{
    bool is_const = g_str_has_prefix(argument->parameter->type, "const");
    return array(argument, is_const ? "const void *" : "void *", pointer_item);
}

/* "size_t" for "const size_t *". */
static const char *pointed_type(const struct c_argument *argument)
{
    const char *type = argument->parameter->type;
    type += g_str_has_prefix(type, "const ") ? strlen("const ") : 0;
    return listing_format(argument->listing, "%.*s", (int)strcspn(type, " *"), type);
}

static const char *property_item(const struct c_argument *list, size_t index)
{
    const struct value *word = value_item(list->value, index);
    const struct variable *object = declared(list->listing, word);
    if (object)
        return listing_format(list->listing, "(%s)%s", pointed_type(list), object->name);

    const char *name = call_api_model(list->call)->constant_name(CONSTANTS_ENUM, word->number);
    return name && index % 2 == 0 ? name : size_item(list, index);
}

static const char *properties(const struct c_argument *argument)
{
    return array(argument, pointed_type(argument), property_item);
}

static const char *string_item(const struct c_argument *list, size_t index)
{
    const struct value *item = value_item(list->value, index);
    if (item->kind != VALUE_BYTES)
        return c_address(list->listing, "void *", item);
    if (list->parameter->meaning != MEANS_BINARY)
        return c_string(list->listing, "text", item->bytes);

    struct elements bytes = elements_of(unsigned_type(1), item->bytes);
    return listing_format(list->listing, "(const void *)(%s)",
                          c_numbers(list->listing, "binary", &bytes, item->bytes));
}

static const char *strings(const struct c_argument *argument)
{
    const struct value *first = value_item(argument->value, 0);
    if (argument->parameter->meaning == MEANS_BINARY)
        return array(argument, "const unsigned char *", string_item);
    if (argument->parameter->meaning == MEANS_SOURCES && argument->value->list.count == 1 &&
        first->kind == VALUE_BYTES)
        return listing_format(argument->listing, "&%s",
                              c_named_string(argument->listing, "source", first->bytes));
    return array(argument, "const char *", string_item);
}

static const char *length_item(const struct c_argument *list, size_t index)
{
    return listing_constant(list->listing, CONSTANTS_NONE,
                            value_byte_count(value_item(list->value, index)));
}

static const char *lengths(const struct c_argument *argument)
{
    struct c_argument measured = *argument;
    measured.value = &argument->call->arguments[api_find_role(argument->call->id, ROLE_STRINGS)];
    return array(&measured, "size_t", length_item);
}

/* ---- Bytes */

static const char *bytes(const struct c_argument *argument)
{
    struct listing *listing = argument->listing;
    if (argument->value->kind == VALUE_LIST)
        return pointers(argument);
    if (contents_as_handle(listing, argument->call) && declared(listing, argument->value))
        return listing_format(listing, "&%s", declared(listing, argument->value)->name);

    SCOPED(record) record = {0};
    if (record_bound_by(listing, argument->call, &record))
        return listing_format(
            listing, "&%s",
            c_record(listing, &record, g_bytes_get_data(argument->value->bytes, NULL)));

    struct elements numbers = contents_as_numbers(listing, argument->call, argument->value);

    return c_numbers(listing, "values", &numbers, argument->value->bytes);
}

/* ---- What the call gives back */

const char *c_output(const struct c_argument *argument)
{
    const struct api_parameter *parameter = argument->parameter;
    if (parameter->length == API_NONE)
        return listing_format(argument->listing, "&(%s){0}", pointed_type(argument));

    uint64_t count = CLAMP(argument->call->arguments[parameter->length].number, 1, LARGEST_ANSWER);
    if (parameter->item_size == 1 && count <= LARGEST_LOCAL_ANSWER)
        return listing_format(argument->listing, "(char[%" PRIu64 "]){0}", count);
    return listing_format(argument->listing, "calloc(%" PRIu64 ", %zu)", count,
                          parameter->item_size ? parameter->item_size : sizeof(void *));
}

static const char *new_handle(const struct c_argument *argument)
{
    struct listing *listing = argument->listing;
    struct variable *made = variable_of(&listing->variables, argument->value->object);
    if (!made || made->uses == 0 || made->object->kind != argument->parameter->kind)
        return c_output(argument);

    if (!made->is_shared && !made->is_made)
        listing_line(listing, "%s;", c_target(listing, made));
    listing_assign(listing, made);
    return listing_format(listing, "&%s", made->name);
}

static const char *new_handles(const struct c_argument *argument)
{
    return argument->value->list.count > 0 && !call_has(argument->call, EFFECT_QUERY)
               ? "made"
               : c_output(argument);
}

static const char *nothing(const struct c_argument *argument G_GNUC_UNUSED)
{
    return "NULL";
}

static const char *(*const writers[])(const struct c_argument *argument) = {
    [ROLE_NUMBER] = number,
    [ROLE_HANDLE] = handle,
    [ROLE_HANDLES] = handles,
    [ROLE_NEW_HANDLE] = new_handle,
    [ROLE_NEW_HANDLES] = new_handles,
    [ROLE_SIZES] = sizes,
    [ROLE_PROPERTIES] = properties,
    [ROLE_STRING] = string,
    [ROLE_STRINGS] = strings,
    [ROLE_LENGTHS] = lengths,
    [ROLE_BYTES] = bytes,
    [ROLE_KERNEL_ARGUMENT] = bytes,
    [ROLE_READ_POINTER] = pointer,
    [ROLE_WRITE_POINTER] = pointer,
    [ROLE_POINTER] = pointer,
    [ROLE_POINTERS] = pointers,
    [ROLE_OUTPUT] = c_output,
    [ROLE_CALLBACK] = callback,
    [ROLE_USER_DATA] = nothing,
};

const char *c_argument(struct listing *listing, const struct call *call, int position)
{
    struct c_argument argument = {listing, call, &call_api(call)->parameters[position],
                                  &call->arguments[position]};
    enum api_role role = argument.parameter->role;
    enum value_kind kind = argument.value->kind;

    if (role == ROLE_STATUS)
        return call->status == 0 || listing_is_rejected(listing, call) ? "&status" : "NULL";
    if (role != ROLE_NUMBER && role != ROLE_HANDLE && (kind == VALUE_NULL || kind == VALUE_WILD))
        return c_address(listing, "void *", argument.value);
    return listing->api->c->argument(&argument) ?: writers[role](&argument);
}
