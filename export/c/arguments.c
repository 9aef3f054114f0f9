#include "export/c/arguments.h"

#include <inttypes.h>

#include "api/opencl/table/binaries_query.h"
#include "api/opencl/table/calls.h"
#include "api/opencl/table/constants.h"
#include "export/c/data.h"
#include "export/c/helpers.h"
#include "export/listing/contents.h"

enum {
    LARGEST_ANSWER = 1 << 28, /* in items */
    LARGEST_LOCAL_ANSWER = 256,
};

struct argument {
    struct listing *listing;
    const struct call *call;
    const struct api_parameter *parameter;
    const struct value *value;
};

static const char *constant(struct listing *listing, enum api_constants family, uint64_t number)
{
    return listing_keep(listing, api_constant_text(family, number));
}

static const char *address(struct listing *listing, const char *type, const struct value *value)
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
        return address(listing, c_handle_type(kind), value);
    if (variable->object->kind == kind)
        return variable->name;
    return listing_format(listing, "(%s)%s", c_handle_type(kind), variable->name);
}

static const char *c_pointer(struct listing *listing, const struct value *value)
{
    const struct variable *region = variable_of(&listing->variables, value->object);
    bool is_anonymous = region && listing_is_anonymous(listing, region);
    if (!region || !(is_anonymous || declared(listing, value)))
        return address(listing, "void *", value);

    const char *start = is_anonymous ? c_allocation(listing, region) : region->name;
    uint64_t offset = value->kind == VALUE_POINTER ? MIN(value->number, region->size) : 0;
    if (offset == 0)
        return start;
    if (is_anonymous || !variable_is_region(region))
        return listing_format(listing, "(char *)%s + %" PRIu64, start, offset);
    return listing_format(listing, "%s + %" PRIu64, start, offset / region->type.size);
}

/* ---- Numbers and single values */

static bool is_64_bits(const char *type)
{
    return strcmp(type, "size_t") == 0 || strcmp(type, "cl_device_type") == 0 ||
           g_str_has_suffix(type, "_flags") || g_str_has_suffix(type, "_properties");
}

static const char *argument_size(const struct argument *argument)
{
    struct listing *listing = argument->listing;
    const struct value *bytes = call_argument(argument->call, "value");
    if (argument->value->number != value_byte_count(bytes))
        return NULL;

    const struct variable *handle = contents_as_handle(listing, argument->call);
    if (handle && value_byte_count(bytes) == sizeof(void *))
        return listing_format(listing, "sizeof(%s)", c_handle_type(handle->object->kind));

    struct elements numbers = contents_as_numbers(listing, argument->call, bytes);
    return numbers.count == 1 ? listing_format(listing, "sizeof(cl_%s)", numbers.type.name) : NULL;
}

static const char *number(const struct argument *argument)
{
    const struct call *call = argument->call;
    bool sizes_argument =
        call->id == CALL_clSetKernelArg && argument->value == &call->arguments[clSetKernelArg_size];
    const char *size = sizes_argument ? argument_size(argument) : NULL;
    if (size)
        return size;

    uint64_t value = argument->value->number;
    return constant(argument->listing, argument->parameter->constants,
                    is_64_bits(argument->parameter->type) ? value : (uint32_t)value);
}

static const char *handle(const struct argument *argument)
{
    return c_handle(argument->listing, argument->value, argument->parameter->kind);
}

static const char *pointer(const struct argument *argument)
{
    return c_pointer(argument->listing, argument->value);
}

static const char *string(const struct argument *argument)
{
    return c_string(argument->listing, argument->parameter->name, argument->value->bytes);
}

static const char *callback(const struct argument *argument)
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

typedef const char *item_writer(const struct argument *list, size_t index);

static const char *array(const struct argument *argument, const char *type, item_writer *write)
{
    SCOPED(string_list) items = {0};
    size_t count = MAX(argument->value->list.count, MAX(argument->parameter->fixed_length, 1));
    for (size_t i = 0; i < count; i++)
        string_list_add(&items, "%s", write(argument, i));

    return listing_format(argument->listing, "(%s[]){%s}", type,
                          listing_join(argument->listing, &items));
}

static const char *handle_item(const struct argument *list, size_t index)
{
    return c_handle(list->listing, value_item(list->value, index), list->parameter->kind);
}

static const char *handles(const struct argument *argument)
{
    const struct variable *first = declared(argument->listing, value_item(argument->value, 0));
    if (argument->value->list.count == 1 && first &&
        first->object->kind == argument->parameter->kind)
        return listing_format(argument->listing, "&%s", first->name);
    return array(argument, c_handle_type(argument->parameter->kind), handle_item);
}

static const char *size_item(const struct argument *list, size_t index)
{
    return constant(list->listing, CONSTANTS_NONE, value_item(list->value, index)->number);
}

static const char *sizes(const struct argument *argument)
{
    return array(argument, "size_t", size_item);
}

static const char *pointer_item(const struct argument *list, size_t index)
{
    return c_pointer(list->listing, value_item(list->value, index));
}

static const char *pointers(const struct argument *argument)
{
    bool is_const = g_str_has_prefix(argument->parameter->type, "const");
    return array(argument, is_const ? "const void *" : "void *", pointer_item);
}

/* "cl_queue_properties" for "const cl_queue_properties *". */
static const char *pointed_type(const struct argument *argument)
{
    const char *type = argument->parameter->type;
    type += g_str_has_prefix(type, "const ") ? strlen("const ") : 0;
    return listing_format(argument->listing, "%.*s", (int)strcspn(type, " *"), type);
}

static const char *property_item(const struct argument *list, size_t index)
{
    const struct value *word = value_item(list->value, index);
    const struct variable *object = declared(list->listing, word);
    if (object)
        return listing_format(list->listing, "(%s)%s", pointed_type(list), object->name);

    const char *name = api_constant_name(CONSTANTS_ENUM, word->number);
    return name && index % 2 == 0 ? name : size_item(list, index);
}

static const char *properties(const struct argument *argument)
{
    return array(argument, pointed_type(argument), property_item);
}

static const char *string_item(const struct argument *list, size_t index)
{
    const struct value *item = value_item(list->value, index);
    if (item->kind != VALUE_BYTES)
        return address(list->listing, "void *", item);
    if (list->call->id != CALL_clCreateProgramWithBinary)
        return c_string(list->listing, "text", item->bytes);

    struct elements bytes = elements_of(unsigned_type(1), item->bytes);
    return listing_format(list->listing, "(const void *)(%s)",
                          c_numbers(list->listing, "binary", &bytes, item->bytes));
}

static const char *strings(const struct argument *argument)
{
    const struct value *first = value_item(argument->value, 0);
    if (argument->call->id == CALL_clCreateProgramWithBinary)
        return array(argument, "const unsigned char *", string_item);
    if (argument->call->id == CALL_clCreateProgramWithSource && argument->value->list.count == 1 &&
        first->kind == VALUE_BYTES)
        return listing_format(argument->listing, "&%s",
                              c_named_string(argument->listing, "source", first->bytes));
    return array(argument, "const char *", string_item);
}

static const char *length_item(const struct argument *list, size_t index)
{
    return constant(list->listing, CONSTANTS_NONE,
                    value_byte_count(value_item(list->value, index)));
}

static const char *lengths(const struct argument *argument)
{
    struct argument measured = *argument;
    measured.value = &argument->call->arguments[api_find_role(argument->call->id, ROLE_STRINGS)];
    return array(&measured, "size_t", length_item);
}

/* ---- Structs and bytes */

static const char *enum_item(const struct argument *list, size_t index)
{
    return constant(list->listing, CONSTANTS_ENUM,
                    (uint32_t)value_item(list->value, index)->number);
}

static const char *image_format(const struct argument *argument)
{
    return listing_format(argument->listing, "&(cl_image_format){%s, %s}",
                          enum_item(argument, IMAGE_CHANNEL_ORDER),
                          enum_item(argument, IMAGE_CHANNEL_TYPE));
}

static const char *image_desc(const struct argument *argument)
{
    static const char *const members[] = {
        "image_type",      "image_width",       "image_height",   "image_depth", "image_array_size",
        "image_row_pitch", "image_slice_pitch", "num_mip_levels", "num_samples",
    };

    SCOPED(string_list) set = {0};
    string_list_add(&set, ".%s = %s", members[IMAGE_TYPE], enum_item(argument, IMAGE_TYPE));
    for (size_t i = IMAGE_WIDTH; i < IMAGE_BUFFER; i++) {
        uint64_t size = value_item(argument->value, i)->number;
        size = i < IMAGE_MIP_LEVELS ? size : (uint32_t)size;
        if (size)
            string_list_add(&set, ".%s = %s", members[i],
                            constant(argument->listing, CONSTANTS_NONE, size));
    }

    const struct value *buffer = value_item(argument->value, IMAGE_BUFFER);
    if (buffer->object || buffer->kind == VALUE_WILD)
        string_list_add(&set, ".buffer = %s", c_handle(argument->listing, buffer, OBJECT_MEM));
    return listing_format(argument->listing, "&(cl_image_desc){%s}",
                          listing_join(argument->listing, &set));
}

static const char *bytes(const struct argument *argument)
{
    struct listing *listing = argument->listing;
    if (argument->value->kind == VALUE_LIST)
        return pointers(argument);
    if (contents_as_handle(listing, argument->call) && declared(listing, argument->value))
        return listing_format(listing, "&%s", declared(listing, argument->value)->name);

    struct elements numbers = contents_as_numbers(listing, argument->call, argument->value);
    const char *counter = contents_as_counter(listing, &numbers);
    if (counter)
        return listing_format(listing, "&(cl_%s){%s}", numbers.type.name, counter);
    return c_numbers(listing, "values", &numbers, argument->value->bytes);
}

/* ---- What the call gives back */

static const char *output(const struct argument *argument)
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

static const char *binary_item(const struct argument *list, size_t index)
{
    const struct value *entry = value_item(list->value, index);
    if (entry->kind == VALUE_OUTPUT)
        return listing_format(list->listing, "malloc(%d)", BINARY_ROOM);
    return address(list->listing, "void *", entry);
}

static const char *answer(const struct argument *argument)
{
    SCOPED(value) entries = binaries_query_entries(argument->value);
    size_t size = entries.list.count * sizeof(void *);
    if (size == 0 || size > call_argument(argument->call, "value_size")->number)
        return output(argument);

    struct argument list = *argument;
    list.value = &entries;
    const char *given = array(&list, "void *", binary_item);
    if (size == call_argument(argument->call, "value_size")->number)
        return given;

    argument->listing->needs |= C_STRING;
    return listing_format(argument->listing, "memcpy(%s, %s, %zu)", output(argument), given, size);
}

static const char *new_handle(const struct argument *argument)
{
    struct listing *listing = argument->listing;
    struct variable *made = variable_of(&listing->variables, argument->value->object);
    if (!made || made->uses == 0 || made->object->kind != argument->parameter->kind)
        return output(argument);

    if (!made->is_shared && !made->is_made)
        listing_line(listing, "%s;", c_target(listing, made));
    listing_assign(listing, made);
    return listing_format(listing, "&%s", made->name);
}

static const char *new_handles(const struct argument *argument)
{
    return argument->value->list.count > 0 && !call_has(argument->call, EFFECT_QUERY)
               ? "made"
               : output(argument);
}

static const char *nothing(const struct argument *argument G_GNUC_UNUSED)
{
    return "NULL";
}

static const char *(*const writers[])(const struct argument *argument) = {
    [ROLE_NUMBER] = number,
    [ROLE_HANDLE] = handle,
    [ROLE_HANDLES] = handles,
    [ROLE_NEW_HANDLE] = new_handle,
    [ROLE_NEW_HANDLES] = new_handles,
    [ROLE_SIZES] = sizes,
    [ROLE_PROPERTIES] = properties,
    [ROLE_IMAGE_FORMAT] = image_format,
    [ROLE_IMAGE_DESC] = image_desc,
    [ROLE_STRING] = string,
    [ROLE_STRINGS] = strings,
    [ROLE_LENGTHS] = lengths,
    [ROLE_BYTES] = bytes,
    [ROLE_KERNEL_ARGUMENT] = bytes,
    [ROLE_READ_POINTER] = pointer,
    [ROLE_WRITE_POINTER] = pointer,
    [ROLE_POINTER] = pointer,
    [ROLE_POINTERS] = pointers,
    [ROLE_OUTPUT] = answer,
    [ROLE_CALLBACK] = callback,
    [ROLE_USER_DATA] = nothing,
};

const char *c_argument(struct listing *listing, const struct call *call, int position)
{
    struct argument argument = {listing, call, &call_api(call)->parameters[position],
                                &call->arguments[position]};
    enum api_role role = argument.parameter->role;
    enum value_kind kind = argument.value->kind;

    if (role == ROLE_STATUS)
        return call->status == 0 || listing_is_rejected(listing, call) ? "&status" : "NULL";
    if (role != ROLE_NUMBER && role != ROLE_HANDLE && (kind == VALUE_NULL || kind == VALUE_WILD))
        return address(listing, "void *", argument.value);
    return writers[role](&argument);
}
