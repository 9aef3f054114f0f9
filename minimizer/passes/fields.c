/* Fewer fields in a struct. The host's data is laid out anew to match. */
#include "minimizer/passes/fields.h"

#include "core/edit/calls.h"
#include "core/edit/changes.h"
#include "core/edit/dependence.h"
#include "minimizer/passes/pass.h"

/* One struct, before and after the edit. */
struct layouts {
    const struct unit *old_unit;
    const struct unit *new_unit;
    const struct node *old_record;
    const struct node *new_record;
};

const struct node *declaration_record(const struct unit *unit, const struct node *declaration)
{
    FOR_EACH_NODE (node, unit) {
        if (node->kind == NODE_RECORD && node->name + 1 == declaration->record && node->size > 0)
            return node;
    }
    return NULL;
}

/* False where either declaration is no struct or pointer to one. */
static bool find_records(struct layouts *layouts, const struct node *original,
                         const struct node *edited)
{
    layouts->old_record = declaration_record(layouts->old_unit, original);
    layouts->new_record = edited ? declaration_record(layouts->new_unit, edited) : NULL;
    return layouts->old_record && layouts->new_record;
}

static const struct node *new_field(const struct layouts *layouts, const struct node *original)
{
    uint64_t name = unit_key(layouts->old_unit, original->name, original->name + 1);
    FOR_EACH_CHILD (field, layouts->new_record) {
        if (field->kind == NODE_FIELD &&
            unit_key(layouts->new_unit, field->name, field->name + 1) == name)
            return field;
    }
    return NULL;
}

static bool fits(const struct node *field, const struct node *record)
{
    return (uint64_t)field->offset + field->size <= record->size;
}

static void copy_fields(const struct layouts *layouts, const char *from, char *to)
{
    FOR_EACH_CHILD (original, layouts->old_record) {
        const struct node *edited =
            original->kind == NODE_FIELD ? new_field(layouts, original) : NULL;
        if (!edited || !fits(original, layouts->old_record) || !fits(edited, layouts->new_record))
            continue;

        struct layouts inner = *layouts;
        bool is_nested = edited->size < original->size && find_records(&inner, original, edited) &&
                         inner.old_record->size == original->size &&
                         inner.new_record->size == edited->size &&
                         inner.old_record != layouts->old_record;
        if (is_nested)
            copy_fields(&inner, from + original->offset, to + edited->offset);
        else
            memcpy(to + edited->offset, from + original->offset, MIN(original->size, edited->size));
    }
}

/* Of as many structs as the value has bytes for, the last perhaps without its trailing zeros. */
static GBytes *repack(const struct layouts *layouts, const struct value *value)
{
    size_t old_size = layouts->old_record->size;
    size_t new_size = layouts->new_record->size;
    size_t count = (value_byte_count(value) + old_size - 1) / old_size;

    g_autofree char *from = g_malloc0(count * old_size + 1);
    if (count > 0)
        memcpy(from, g_bytes_get_data(value->bytes, NULL), value_byte_count(value));

    char *to = g_malloc0(count * new_size + 1);
    for (size_t i = 0; i < count; i++)
        copy_fields(layouts, from + i * old_size, to + i * new_size);
    return g_bytes_new_take(to, count * new_size);
}

/* The index of the maker if it takes the data, or of the first copy to the start of its memory. */
static size_t find_filler(const struct trace *trace, size_t maker)
{
    uint32_t memory = trace->calls.items[maker]->result.object;
    size_t index = maker;
    for (; index < trace->calls.count; index++) {
        const struct value *target = call_value(trace->calls.items[index], MEANS_TO);
        bool is_copy =
            target->kind == VALUE_POINTER && target->object == memory && target->number == 0;
        if ((index == maker || is_copy) && call_upload(trace->calls.items[index])->bytes)
            break;
    }
    return index;
}

/* It reads from `before`, so a buffer that is set twice comes out the same. */
static void repack_buffer(struct trace *trace, const struct trace *before, uint32_t buffer,
                          const struct layouts *layouts)
{
    size_t index = trace_maker_index(before, buffer);
    const struct call *maker = index < before->calls.count ? before->calls.items[index] : NULL;
    size_t filler =
        maker && call_makes_memory(maker) ? find_filler(before, index) : before->calls.count;
    if (filler == before->calls.count)
        return;

    uint64_t count = call_value(maker, MEANS_SIZE)->number / layouts->old_record->size;
    if (count == 0)
        return;

    g_autoptr(GBytes) contents = repack(layouts, call_upload(before->calls.items[filler]));
    call_set_upload(trace_edit_call(trace, filler), contents);
    trace_resize_buffer(trace, index, count * layouts->new_record->size);
}

/* The one that the call binds, or that comes with it as a launch. */
static const struct value *argument_of(const struct call *setter, size_t position)
{
    return call_has(setter, EFFECT_BIND)
               ? call_value(setter, MEANS_ARGUMENT)
               : value_item(call_value(setter, MEANS_ARGUMENTS), position);
}

static void repack_scalar(struct call *setter, size_t position, const struct layouts *layouts)
{
    g_autoptr(GBytes) bytes = repack(layouts, argument_of(setter, position));
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    if (call_has(setter, EFFECT_BIND))
        call_set_scalar(setter, data, size);
    else
        value_replace(&call_edit_value(setter, MEANS_ARGUMENTS)->list.items[position],
                      value_bytes(data, size));
}

static void repack_argument(const struct subject *subject, const struct unit *new_unit,
                            struct trace *trace, size_t index, uint64_t position)
{
    const struct call *setter = subject->trace->calls.items[index];
    uint32_t kernel = call_value(setter, MEANS_KERNEL)->object;
    const struct node *old_function = NULL;
    if (parsed_trace_find_kernel(subject->parsed, kernel, &old_function) != subject->unit)
        return;

    const struct node *new_function = unit_function(new_unit, trace_object(trace, kernel)->name);
    const struct node *original = node_nth_child(old_function, NODE_PARAMETER, position);
    struct layouts layouts = {.old_unit = subject->unit, .new_unit = new_unit};
    if (!original || !new_function ||
        !find_records(&layouts, original, node_nth_child(new_function, NODE_PARAMETER, position)) ||
        layouts.new_record->size > layouts.old_record->size)
        return;

    const struct value *argument = argument_of(setter, position);
    bool is_by_value = !argument->object && !(original->traits & NODE_IS_POINTER);
    if (is_by_value && value_byte_count(argument) == layouts.old_record->size)
        repack_scalar(trace_edit_call(trace, index), position, &layouts);
    else
        repack_buffer(trace, subject->trace, argument->object, &layouts);
}

static struct trace *without_fields(const struct halving *halving, size_t begin, size_t end)
{
    const struct subject *subject = halving->subject;
    const struct unit *unit = subject->unit;
    const struct node *const *fields = halving->things;
    if (!IS_NEW(subject, unit_key(unit, fields[begin]->begin, fields[end - 1]->end)))
        return NULL;

    SCOPED(edit) edit = {.unit = unit};
    for (size_t i = begin; i < end; i++)
        edit_remove_declarator(&edit, fields[i]);

    g_autofree char *text = edit_result(&edit);
    SCOPED(unit) edited = unit_with_text(unit, text);
    if (!parser_parse(subject->parser, &edited))
        return NULL;

    struct trace *candidate = with_source(subject, text);
    for (size_t i = 0; i < candidate->calls.count; i++) {
        const struct call *call = subject->trace->calls.items[i];
        if (call_has(call, EFFECT_BIND))
            repack_argument(subject, &edited, candidate, i,
                            call_value(call, MEANS_ARGUMENT_INDEX)->number);
        for (size_t at = 0; at < call_value(call, MEANS_ARGUMENTS)->list.count; at++)
            repack_argument(subject, &edited, candidate, i, at);
    }
    return candidate;
}

static bool is_selected(const struct unit *unit, const struct node *field)
{
    for (size_t i = field->end; i < unit->tokens.count; i++) {
        if (unit_same_token(unit, i, field->name) && !unit_mentions(unit, i, field->name))
            return true;
    }
    return false;
}

struct trace *drop_fields(const struct subject *subject)
{
    if (subject->node->kind != NODE_RECORD)
        return NULL;

    g_autoptr(GPtrArray) unused = g_ptr_array_new();
    size_t count = 0;
    FOR_EACH_CHILD (field, subject->node) {
        count += field->kind == NODE_FIELD;
        if (field->kind == NODE_FIELD && !is_selected(subject->unit, field))
            g_ptr_array_add(unused, (void *)field);
    }

    /* A struct needs one field. */
    size_t spare = unused->len == count && count > 0 ? count - 1 : unused->len;
    return propose_halves(&(struct halving){subject, unused->pdata, without_fields, NULL}, spare);
}
