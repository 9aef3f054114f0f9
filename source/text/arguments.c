#include "source/text/arguments.h"

#include <inttypes.h>

#include "core/trace/call_text.h"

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

static char *numbers_text(const struct number_type *type, const char *data)
{
    if (type->width == 1)
        return number_text(type, data);

    GString *text = g_string_new("(");
    for (int i = 0; i < type->width; i++) {
        g_autofree char *element = number_text(type, data + i * type->size);
        g_string_append_printf(text, "%s%s", i ? ", " : "", element);
    }
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}

/* NULL where the type says nothing about the bytes. */
static char *bytes_text(const struct value *value, const struct source_type *type)
{
    size_t size = value_byte_count(value);
    const char *data = size ? g_bytes_get_data(value->bytes, NULL) : "";

    struct number_type number;
    if (!type->is_pointer && type_number(type, &number) && size == number_type_room(&number))
        return numbers_text(&number, data);

    uint64_t handle = 0;
    if (!type->is_pointer || size != sizeof handle)
        return NULL;

    memcpy(&handle, data, sizeof handle);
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
    const struct call *setter = argument->setter ?: launch->call;
    return text
               ?: call_argument_text(model->trace, setter,
                                     api_find_meaning(setter->id, MEANS_ARGUMENT));
}
