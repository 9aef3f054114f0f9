#include "source/text/fields.h"

#include "core/edit/calls.h"

void field_list_clear(struct field_list *fields)
{
    FOR_EACH (field, *fields) {
        source_parameter_clear(&field->parameter);
        value_clear(&field->value);
    }
    g_free(TAKE(*fields).items);
}

const struct object *memory_at_address(const struct model *model, uint64_t address, uint64_t number)
{
    const struct object *found = NULL;
    FOR_EACH (object, model->trace->objects) {
        if (object->kind != OBJECT_SVM || address - object->address >= object->size)
            continue;

        const struct call *maker = model_object(model, object->id)->maker;
        if (maker && maker->began < number)
            found = object;
    }
    return found;
}

static struct value field_value(const struct argument_field *field, const struct model *model,
                                const struct launch *launch)
{
    const struct value *whole = launch->arguments.items[field->index].value;
    const void *bytes = whole->kind == VALUE_BYTES && whole->bytes
                            ? g_bytes_get_region(whole->bytes, 1, field->offset, field->size)
                            : NULL;
    if (!bytes)
        return value_copy(whole);

    uint64_t address = 0;
    if (field->parameter.type.is_pointer && field->size == sizeof address)
        memcpy(&address, bytes, sizeof address);

    const struct object *memory =
        address ? memory_at_address(model, address, launch->call->began) : NULL;
    if (memory)
        return value_pointer(memory->id, address - memory->address, 0, NULL);

    struct value value = value_bytes(bytes, field->size);
    value.exactness = whole->exactness;
    return value;
}

void fields_take_values(struct field_list *fields, const struct model *model,
                        const struct launch *launch)
{
    FOR_EACH (field, *fields)
        field->value = field_value(field, model, launch);
}

void field_set_bytes(const struct argument_field *field, struct call *launch, GBytes *bytes)
{
    struct value *whole = &call_edit_value(launch, MEANS_ARGUMENTS)->list.items[field->index];
    size_t size = value_byte_count(whole);
    if (field->offset + g_bytes_get_size(bytes) > size)
        return;

    g_autofree char *copy = g_memdup2(g_bytes_get_data(whole->bytes, NULL), size);
    memcpy(copy + field->offset, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    value_replace(whole, value_bytes(copy, size));
}
