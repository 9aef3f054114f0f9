#include "source/text/arguments.h"

#include <inttypes.h>

#include "core/trace/call_text.h"
#include "source/text/typed_values.h"

uint32_t argument_object(const struct launch_argument *argument,
                         const struct source_parameter *parameter)
{
    const struct value *value = argument->value;
    bool is_number = parameter && !parameter->type.is_pointer &&
                     (parameter->type.kind == TYPE_NUMBER || parameter->type.kind == TYPE_RECORD);
    return is_number && value->kind == VALUE_BYTES ? 0 : value->object;
}

static char *object_argument_text(const struct model *model, const struct call *launch,
                                  const struct value *value)
{
    const struct object *object = trace_object(model->trace, value->object);
    g_autofree char *name = object_text(model->trace, value->object);

    GString *text = g_string_new(name);
    if (value->kind == VALUE_POINTER && value->number)
        g_string_append_printf(text, " + %" PRIu64, value->number);
    if (object && object->size)
        g_string_append_printf(text, ", %" PRIu64 " bytes", object->size);
    if (model_ended_by(model, value->object, launch->began))
        g_string_append(text, ", released");
    return g_string_free(text, FALSE);
}

/* NULL where it is no value of that type. */
static char *typed_text(const struct value *value, const struct source_type *type)
{
    bool fits = value->kind == VALUE_BYTES && value->exactness != DATA_MISSING &&
                !type->is_pointer && type_has_values(type) && value_byte_count(value) == type->size;
    return fits ? value_in_type(type, g_bytes_get_data(value->bytes, NULL)) : NULL;
}

/* NULL where the type says nothing about the bytes. */
static char *bytes_text(const struct value *value, const struct source_type *type)
{
    if (!type->is_pointer)
        return typed_text(value, type);

    uint64_t handle = 0;
    if (value_byte_count(value) != sizeof handle)
        return NULL;

    memcpy(&handle, g_bytes_get_data(value->bytes, NULL), sizeof handle);
    return handle ? g_strdup_printf("%#" PRIx64 ", not a memory object", handle) : g_strdup("NULL");
}

char *argument_text(const struct model *model, const struct launch *launch, size_t index,
                    const struct source_parameter *parameter)
{
    if (index >= launch->arguments.count || !launch->arguments.items[index].is_set)
        return g_strdup("not set");

    const struct launch_argument *argument = &launch->arguments.items[index];
    const struct value *value = argument->value;
    if (argument_object(argument, parameter))
        return object_argument_text(model, launch->call, value);
    if (value->kind == VALUE_BYTES && value->exactness == DATA_MISSING)
        return g_strdup("not recorded");

    uint64_t size = argument->size;
    bool knows_space = parameter && (parameter->type.space || parameter->type.kind != TYPE_UNKNOWN);
    bool is_local = knows_space ? parameter->type.space == SPACE_LOCAL : size != sizeof(void *);
    if (value->kind == VALUE_NULL && size > 0 && is_local)
        return g_strdup_printf("%" PRIu64 " bytes of local memory", size);

    char *text =
        value->kind == VALUE_BYTES && parameter ? bytes_text(value, &parameter->type) : NULL;
    if (!text && value->kind == VALUE_BYTES && argument->setter == launch->call &&
        call_has(launch->call, EFFECT_LAUNCH))
        return untyped_bytes_text(value);

    const struct call *setter = argument->setter ?: launch->call;
    return text
               ?: call_argument_text(model->trace, setter,
                                     api_find_meaning(setter->id, MEANS_ARGUMENT));
}

static char *in_parameters_type(const void *kernel, size_t index, const struct value *value)
{
    const struct source_parameter *parameter = function_parameter(kernel, index);
    return parameter ? typed_text(value, &parameter->type) : NULL;
}

char *typed_call_text(struct source_reader *reader, const struct trace *trace,
                      const struct call *call)
{
    if (!call_has(call, EFFECT_BIND) && call_value(call, MEANS_ARGUMENTS)->kind != VALUE_LIST)
        return call_text(trace, call);

    uint32_t kernel = call_value(call, MEANS_KERNEL)->object;
    struct argument_types types = {in_parameters_type, kernel_function(reader, kernel, NULL)};
    return call_text_with_types(trace, call, &types);
}
