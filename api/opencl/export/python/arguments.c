#include "api/opencl/export/python/arguments.h"

#include <inttypes.h>

#include "api/opencl/table/constants.h"
#include "api/opencl/table/types.h"
#include "export/listing/contents.h"
#include "export/python/data.h"

static const char *const classes[] = {
    [OBJECT_PLATFORM] = "Platform",  [OBJECT_DEVICE] = "Device",    [OBJECT_CONTEXT] = "Context",
    [OBJECT_QUEUE] = "CommandQueue", [OBJECT_MEM] = "MemoryObject", [OBJECT_SAMPLER] = "Sampler",
    [OBJECT_PROGRAM] = "Program",    [OBJECT_KERNEL] = "Kernel",    [OBJECT_EVENT] = "Event",
};

/* A constant of this C type and prefix is the rest of its name in PyOpenCL's class. */
static const struct {
    const char *type;
    const char *prefix;
    const char *class;
} constant_classes[] = {
    {"cl_mem_flags", "CL_MEM_", "mem_flags"},
    {"cl_svm_mem_flags", "CL_MEM_", "svm_mem_flags"},
    {"cl_map_flags", "CL_MAP_", "map_flags"},
    {"cl_command_queue_properties", "CL_QUEUE_", "command_queue_properties"},
    {"cl_int", "CL_", "command_execution_status"},
    {"cl_addressing_mode", "CL_ADDRESS_", "addressing_mode"},
    {"cl_filter_mode", "CL_FILTER_", "filter_mode"},
    {"cl_channel_order", "CL_", "channel_order"},
    {"cl_channel_type", "CL_", "channel_type"},
    {"cl_platform_info", "CL_PLATFORM_", "platform_info"},
    {"cl_device_info", "CL_DEVICE_", "device_info"},
    {"cl_context_info", "CL_CONTEXT_", "context_info"},
    {"cl_command_queue_info", "CL_QUEUE_", "command_queue_info"},
    {"cl_mem_info", "CL_MEM_", "mem_info"},
    {"cl_image_info", "CL_IMAGE_", "image_info"},
    {"cl_sampler_info", "CL_SAMPLER_", "sampler_info"},
    {"cl_program_info", "CL_PROGRAM_", "program_info"},
    {"cl_program_build_info", "CL_PROGRAM_BUILD_", "program_build_info"},
    {"cl_kernel_info", "CL_KERNEL_", "kernel_info"},
    {"cl_kernel_work_group_info", "CL_KERNEL_", "kernel_work_group_info"},
    {"cl_event_info", "CL_EVENT_", "event_info"},
    {"cl_profiling_info", "CL_PROFILING_COMMAND_", "profiling_info"},
};

/* PyOpenCL has no names for these, so they stay numbers. */
static const char *const nameless_constants[] = {"CL_ARGB", "CL_DEPTH", "CL_DEPTH_STENCIL", NULL};

/* ---- Numbers */

static const char *constant(struct listing *listing, const char *type, enum api_constants family,
                            uint64_t number)
{
    if (family == CONSTANTS_BOOL)
        return number ? "True" : "False";

    g_autofree char *in_c = api_constant_text(family, number);
    for (size_t i = 0; i < G_N_ELEMENTS(constant_classes); i++) {
        if (strcmp(constant_classes[i].type, type) != 0 ||
            g_strv_contains(nameless_constants, in_c))
            continue;

        g_autoptr(GString) text = g_string_new(in_c);
        g_string_replace(text, constant_classes[i].prefix,
                         listing_format(listing, "cl.%s.", constant_classes[i].class), 0);
        if (!strstr(text->str, "CL_"))
            return listing_format(listing, "%s", text->str);
    }
    return listing_format(listing, "%" PRIu64, number);
}

static const char *size(struct listing *listing, uint64_t number)
{
    return number > INT64_MAX ? listing_format(listing, "%" PRIu64, number)
                              : listing_counter(listing, number);
}

static const char *tuple(struct listing *listing, const struct value *numbers, size_t first,
                         size_t count)
{
    SCOPED(string_list) items = {0};
    for (size_t i = first; i < first + count; i++)
        string_list_add(&items, "%s", size(listing, value_item(numbers, i)->number));
    return listing_format(listing, "(%s%s)", listing_join(listing, &items), count == 1 ? "," : "");
}

static const char *properties(struct listing *listing, const struct call *call,
                              const struct value *words)
{
    if (call->id != CALL_clCreateCommandQueueWithProperties)
        return tuple(listing, words, 0, MAX(words->list.count, 1) - 1);

    uint64_t flags = 0;
    for (size_t i = 0; i < words->list.count; i += 2) {
        if (value_item(words, i)->number == CL_QUEUE_PROPERTIES)
            flags = value_item(words, i + 1)->number;
    }
    return constant(listing, "cl_command_queue_properties", CONSTANTS_QUEUE_FLAGS, flags);
}

/* ---- Objects and memory */

static const char *handle(struct listing *listing, const struct value *value, enum object_kind kind)
{
    const struct variable *variable = variable_of(&listing->variables, value->object);
    if (!variable)
        return listing_format(listing, "cl.%s.from_int_ptr(%#" PRIx64 ", retain=False)",
                              classes[kind], value->number);

    if (variable->object->kind != kind)
        return python_refuse(listing, "a handle of the wrong kind");
    if (!variable->is_made && !variable_is_chosen(variable))
        return python_refuse(listing, "an object whose making was not recorded");
    return variable->name;
}

static const char *handles(struct listing *listing, const struct value *list, enum object_kind kind)
{
    SCOPED(string_list) items = {0};
    FOR_EACH (item, list->list)
        string_list_add(&items, "%s", handle(listing, item, kind));
    return listing_format(listing, "[%s]", listing_join(listing, &items));
}

static const char *pointer(struct listing *listing, const struct value *value)
{
    const struct variable *region = variable_of(&listing->variables, value->object);
    if (!region || !variable_is_region(region) ||
        !(region->is_made || listing_is_anonymous(listing, region)))
        return python_refuse(listing, "a null or wild pointer");
    return python_array(listing, region, value);
}

static const char *bytes(struct listing *listing, const struct call *call,
                         const struct value *value)
{
    const struct variable *object = contents_as_handle(listing, call);
    if (object)
        return handle(listing, value, object->object->kind);

    SCOPED(record) record = {0};
    if (record_bound_by(listing, call, &record))
        return python_record(listing, &record, g_bytes_get_data(value->bytes, NULL));

    struct elements numbers = contents_as_numbers(listing, call, value);
    return python_numbers(listing, "values", &numbers, value->bytes);
}

static const char *strings(struct listing *listing, const struct call *call,
                           const struct value *list)
{
    if (call->id == CALL_clCreateProgramWithSource && list->list.count == 1)
        return python_string(listing, "source", list->list.items[0].bytes);

    SCOPED(string_list) items = {0};
    FOR_EACH (item, list->list) {
        struct elements binary = elements_of(unsigned_type(1), item->bytes);
        if (call->id == CALL_clCreateProgramWithBinary)
            string_list_add(&items, "%s.tobytes()",
                            python_numbers(listing, "binary", &binary, item->bytes));
        else
            string_list_add(&items, "%s", python_string(listing, "text", item->bytes));
    }

    const char *form = call->id == CALL_clCreateProgramWithSource ? "\"\".join([%s])" : "[%s]";
    return listing_format(listing, form, listing_join(listing, &items));
}

/* ---- Images */

static const char *image_format(struct listing *listing, const struct value *format)
{
    return listing_format(listing, "cl.ImageFormat(%s, %s)",
                          constant(listing, "cl_channel_order", CONSTANTS_ENUM,
                                   value_item(format, IMAGE_CHANNEL_ORDER)->number),
                          constant(listing, "cl_channel_type", CONSTANTS_ENUM,
                                   value_item(format, IMAGE_CHANNEL_TYPE)->number));
}

static const char *image_desc(struct listing *listing, const struct value *desc)
{
    uint64_t type = value_item(desc, IMAGE_TYPE)->number;
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        return python_refuse(listing, "an array of images");

    size_t dimensions = type == CL_MEM_OBJECT_IMAGE3D ? 3 : type == CL_MEM_OBJECT_IMAGE2D ? 2 : 1;
    SCOPED(string_list) items = {0};
    string_list_add(&items, "%s", tuple(listing, desc, IMAGE_WIDTH, dimensions));
    if (dimensions > 1 && value_item(desc, IMAGE_ROW_PITCH)->number)
        string_list_add(&items, "%s", tuple(listing, desc, IMAGE_ROW_PITCH, dimensions - 1));
    if (value_item(desc, IMAGE_BUFFER)->object)
        string_list_add(&items, "buffer=%s",
                        handle(listing, value_item(desc, IMAGE_BUFFER), OBJECT_MEM));
    return listing_join(listing, &items);
}

static const char *addressed(struct listing *listing, const struct call *call,
                             const struct api_parameter *parameter, const struct value *value)
{
    switch (parameter->role) {
    case ROLE_HANDLES:
        return handles(listing, value, parameter->kind);
    case ROLE_SIZES:
        return tuple(listing, value, 0, value->list.count);
    case ROLE_PROPERTIES:
        return properties(listing, call, value);
    case ROLE_IMAGE_FORMAT:
        return image_format(listing, value);
    case ROLE_IMAGE_DESC:
        return image_desc(listing, value);
    case ROLE_STRING:
        return python_string(listing, parameter->name, value->bytes);
    case ROLE_STRINGS:
        return strings(listing, call, value);
    case ROLE_BYTES:
    case ROLE_KERNEL_ARGUMENT:
        return bytes(listing, call, value);
    default:
        return pointer(listing, value);
    }
}

static bool takes_none(enum api_role role)
{
    return role != ROLE_READ_POINTER && role != ROLE_WRITE_POINTER && role != ROLE_POINTER &&
           role != ROLE_PROPERTIES;
}

const char *python_argument(struct listing *listing, const struct call *call, int position)
{
    const struct api_parameter *parameter = &call_api(call)->parameters[position];
    const struct value *value = &call->arguments[position];

    if (parameter->role == ROLE_NUMBER && parameter_may_count(call, parameter))
        return size(listing, value->number);
    if (parameter->role == ROLE_NUMBER)
        return constant(listing, parameter->type, parameter->constants, value->number);
    if (parameter->role == ROLE_HANDLE)
        return handle(listing, value, parameter->kind);
    if (value->kind == VALUE_WILD)
        return python_refuse(listing, "a wild pointer");
    if (value->kind == VALUE_NULL && parameter->role == ROLE_KERNEL_ARGUMENT)
        return listing_format(listing, "cl.LocalMemory(%" PRIu64 ")",
                              call_argument(call, "size")->number);
    if (value->kind == VALUE_NULL && takes_none(parameter->role))
        return "None";
    return addressed(listing, call, parameter, value);
}
