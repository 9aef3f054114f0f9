#include "api/cuda/parameters/fields.h"

#include "api/cuda/parameters/entry.h"
#include "api/cuda/parameters/types.h"
#include "api/cuda/table/calls.h"

enum {
    LARGEST_PLAIN_STRUCT = 64 /* of a larger one with no source, only the pointers count */
};

bool cuda_find_declaration(const struct model *model, const struct launch *launch,
                           struct declaration *declaration)
{
    g_autofree char *symbol = value_text(model_made_with(model, launch->kernel, MEANS_NAME));
    g_autofree char *options = model_options(model, launch->program);
    SCOPED(source) source = program_source(model->trace, launch->program);
    g_autoptr(GString) text = g_string_new(source.text);
    bool has_source = text->len > 0;

    FOR_EACH (header, model->trace->headers) {
        if (has_source || header->program != launch->program)
            continue;

        g_autofree char *file = value_text(&(struct value){VALUE_BYTES, .bytes = header->text});
        if (!g_str_has_suffix(header->path, ".py"))
            g_string_append_printf(text, "%s\n", file ?: "");
        else if (file && symbol && declaration_from_python(file, symbol, launch, declaration))
            return true;
    }
    return declaration_from_cpp(text->str, options, launch->name, declaration) ||
           (symbol && declaration_from_symbol(symbol, declaration));
}

/* ---- By bytes */

struct splitting {
    const struct model *model;
    const struct launch *launch;
    struct field_list fields;
};

static void add_field(struct splitting *splitting, struct argument_field field, const char *name,
                      const char *type)
{
    field.parameter = (struct source_parameter){g_strdup(name), plain_type(type)};
    *list_add(&splitting->fields) = field;
}

/* Padding may hold anything, so an address of memory that is gone is taken for none. */
static bool is_address_at(const struct splitting *splitting, const struct value *value,
                          uint64_t offset)
{
    uint64_t address = 0;
    const void *bytes = g_bytes_get_region(value->bytes, 1, offset, sizeof address);
    if (bytes)
        memcpy(&address, bytes, sizeof address);

    uint64_t number = splitting->launch->call->began;
    const struct object *memory =
        address ? memory_at_address(splitting->model, address, number) : NULL;
    return memory && model_is_live(splitting->model, memory->id, number);
}

static void split_struct(struct splitting *splitting, size_t index, const char *name)
{
    const struct value *value = splitting->launch->arguments.items[index].value;
    uint64_t size = value_byte_count(value);
    for (uint64_t offset = 0; offset + sizeof(int) <= size;) {
        bool is_pointer = offset % sizeof(uint64_t) == 0 && is_address_at(splitting, value, offset);
        struct argument_field field = {index, offset,
                                       .size = is_pointer ? sizeof(uint64_t) : sizeof(int)};
        g_autofree char *own = *name ? g_strdup_printf("%s+%d", name, (int)offset) : g_strdup("");
        if (is_pointer || size <= LARGEST_PLAIN_STRUCT)
            add_field(splitting, field, own, is_pointer ? "void *" : "");
        offset += field.size;
    }
}

static const char *number_name(const struct entry_parameter *parameter, uint64_t size)
{
    if (!parameter || parameter->size != size || size < sizeof(int))
        return "";
    if (parameter->is_float)
        return size == sizeof(float) ? "float" : "double";
    return size == sizeof(int) ? "int" : "long";
}

static void split_argument(struct splitting *splitting, const struct kernel_entry *entry,
                           size_t index, const char *name)
{
    const struct launch_argument *argument = &splitting->launch->arguments.items[index];
    const struct entry_parameter *parameter =
        index < entry->parameters.count ? &entry->parameters.items[index] : NULL;
    struct argument_field whole = {index, .size = argument->size};
    if (argument->value->kind == VALUE_POINTER)
        add_field(splitting, whole, name, "void *");
    else if (argument->size <= sizeof(uint64_t))
        add_field(splitting, whole, name, number_name(parameter, argument->size));
    else
        split_struct(splitting, index, name);
}

/* ---- Together */

static void take_declared(struct splitting *splitting, const struct kernel_entry *entry,
                          struct declaration *declaration, size_t index)
{
    bool fits = declaration->sizes.items[index] == splitting->launch->arguments.items[index].size;
    FOR_EACH (field, declaration->fields) {
        if (field->index != index || !field->parameter.name)
            continue;
        if (!fits) {
            g_autofree char *name =
                g_strndup(field->parameter.name, strcspn(field->parameter.name, "."));
            return split_argument(splitting, entry, index, name);
        }
        *list_add(&splitting->fields) = TAKE(*field);
    }
}

struct field_list cuda_find_fields(const struct model *model, const struct launch *launch)
{
    SCOPED(declaration) declaration = {0};
    bool is_declared = launch->call->id == CALL_cuLaunchKernel &&
                       !launch->call->arguments[cuLaunchKernel_packed].number &&
                       cuda_find_declaration(model, launch, &declaration) &&
                       declaration.sizes.count == launch->arguments.count;

    SCOPED(kernel_entry) entry = kernel_entry_of(model, launch);
    struct splitting splitting = {model, launch, {0}};
    for (size_t i = 0; i < launch->arguments.count; i++) {
        if (is_declared)
            take_declared(&splitting, &entry, &declaration, i);
        else
            split_argument(&splitting, &entry, i, "");
    }
    return splitting.fields;
}
