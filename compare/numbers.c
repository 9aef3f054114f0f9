#include "compare/numbers.h"

#include "core/model/device_memory.h"
#include "source/text/api_results.h"
#include "source/text/arguments.h"
#include "source/text/typed_values.h"

static void add_column(struct argument_numbers *numbers, struct number_type type, uint64_t offset)
{
    type.width = 1;
    *list_add(&numbers->columns) = (struct column){type, .offset = offset};
}

static void read_type(struct argument_numbers *numbers, const struct source_type *type)
{
    struct number_type number;
    numbers->stride = type_number(type, &number) ? number_type_room(&number) : type->size;

    struct scalar scalar;
    for (uint64_t at = 0; at < MIN(numbers->stride, numbers->size); at++) {
        if (type_scalar_at(type, at, &scalar) && scalar.offset == at)
            add_column(numbers, scalar.type, at);
    }
    numbers->is_untyped = numbers->stride == 1;
}

static void read_pixels(struct argument_numbers *numbers, const struct call *maker)
{
    struct pixel_type pixel;
    numbers->is_image = true;
    if (!api_results[call_api(maker)->api]->pixel_type(maker, &pixel))
        return;

    numbers->is_normalized = pixel.is_normalized;
    numbers->stride = pixel.number.size * pixel.number.width;
    for (int i = 0; i < pixel.number.width; i++)
        add_column(numbers, pixel.number, i * pixel.number.size);
}

static void find_columns(const struct model *model, struct argument_numbers *numbers)
{
    const struct object_facts *facts = model_object(model, numbers->value->object);
    if (facts->form == FORM_IMAGE)
        read_pixels(numbers, facts->maker);
    else if (numbers->parameter && type_has_values(&numbers->parameter->type))
        read_type(numbers, &numbers->parameter->type);
    if (numbers->columns.count > 0)
        return;

    struct number_type word;
    number_type_named(numbers->size % sizeof(uint32_t) ? "uchar" : "uint", &word);
    add_column(numbers, word, 0);
    numbers->stride = word.size;
    numbers->is_untyped = true;
}

static bool is_listed(const struct argument_list *arguments, const struct access *access)
{
    FOR_EACH (other, *arguments) {
        if (other->whole == access->whole && other->offset == access->offset &&
            other->size == access->size)
            return true;
    }
    return false;
}

static int compare_indices(const void *first, const void *second)
{
    size_t a = ((const struct argument_numbers *)first)->index;
    size_t b = ((const struct argument_numbers *)second)->index;
    return (a > b) - (a < b);
}

/* Several may point into one pool, and then each has the bytes up to the next. */
static uint64_t size_of_field(const struct model *model, const struct field_list *fields,
                              const struct value *own)
{
    uint64_t end = model_object(model, own->object)->size;
    FOR_EACH (field, *fields) {
        if (field->value.object == own->object && field->value.number > own->number)
            end = MIN(end, field->value.number);
    }
    return end - MIN(end, own->number);
}

static struct argument_list fields_as_numbers(const struct model *model,
                                              const struct launch *launch)
{
    struct argument_list arguments = {
        .fields = api_sources[trace_api(model->trace)]->find_fields(model, launch)};
    fields_take_values(&arguments.fields, model, launch);
    for (int takes_const = 0; takes_const <= 1; takes_const++) {
        FOR_EACH (field, arguments.fields) {
            const struct value *value = &field->value;
            struct access access = {.whole = value->object,
                                    value->number,
                                    .size = size_of_field(model, &arguments.fields, value)};
            if (value->kind != VALUE_POINTER || field->parameter.type.is_const != takes_const ||
                access.size == 0 || is_listed(&arguments, &access))
                continue;

            struct argument_numbers *numbers = list_add(&arguments);
            *numbers = (struct argument_numbers){field->index, value,         &field->parameter,
                                                 access.whole, access.offset, .size = access.size};
            find_columns(model, numbers);
        }
    }
    return arguments;
}

struct argument_list arguments_as_numbers(const struct model *model, struct source_reader *reader,
                                          const struct launch *launch)
{
    if (api_sources[trace_api(model->trace)]->find_fields)
        return fields_as_numbers(model, launch);

    struct argument_list arguments = {0};
    const struct source_function *kernel = kernel_function(reader, launch->kernel, NULL);
    SCOPED(access_list) accesses = model_accesses(model, launch->call);
    FOR_EACH (access, accesses) {
        const struct value *value = launch->arguments.items[access->argument].value;
        uint64_t skipped = value->kind == VALUE_POINTER ? MIN(value->number, access->size) : 0;
        access->offset += skipped;
        access->size -= skipped;
    }

    for (int takes_const = 0; takes_const <= 1; takes_const++) {
        FOR_EACH (access, accesses) {
            const struct launch_argument *bound = &launch->arguments.items[access->argument];
            const struct source_parameter *parameter = function_parameter(kernel, access->argument);
            if ((parameter && parameter->type.is_const) != takes_const || access->size == 0 ||
                !argument_object(bound, parameter) || is_listed(&arguments, access))
                continue;

            struct argument_numbers *numbers = list_add(&arguments);
            *numbers =
                (struct argument_numbers){access->argument, bound->value,   parameter,
                                          access->whole,    access->offset, .size = access->size};
            find_columns(model, numbers);
        }
    }

    if (arguments.count > 1)
        qsort(arguments.items, arguments.count, sizeof *arguments.items, compare_indices);
    return arguments;
}

void argument_list_clear(struct argument_list *arguments)
{
    FOR_EACH (numbers, *arguments)
        g_free(numbers->columns.items);
    field_list_clear(&arguments->fields);
    g_free(TAKE(*arguments).items);
}

uint64_t numbers_count(const struct argument_numbers *numbers)
{
    uint64_t count = numbers->size / numbers->stride * numbers->columns.count;
    FOR_EACH (column, numbers->columns)
        count += column->offset + column->type.size <= numbers->size % numbers->stride;
    return count;
}

char *member_name(const struct argument_numbers *numbers, uint64_t n)
{
    struct scalar scalar;
    if (numbers->is_image && numbers->columns.count > 1)
        return g_strdup_printf(".s%d", (int)(n % numbers->columns.count));
    if (numbers->is_image || !numbers->parameter ||
        !type_scalar_at(&numbers->parameter->type, offset_of(numbers, n), &scalar))
        return NULL;
    return *scalar.name ? g_strdup(scalar.name) : NULL;
}

GBytes *numbers_in(const struct argument_numbers *numbers, GBytes *whole)
{
    size_t size = whole ? g_bytes_get_size(whole) : 0;
    if (numbers->offset > size || numbers->size > size - numbers->offset)
        return NULL;
    return g_bytes_new_from_bytes(whole, numbers->offset, numbers->size);
}

GBytes *numbers_sorted(const struct argument_numbers *numbers, GBytes *part)
{
    char *copy = g_memdup2(g_bytes_get_data(part, NULL), numbers->size);
    uint64_t count = numbers->size / numbers->stride;
    FOR_EACH (column, numbers->columns) {
        size_t size = column->type.size;
        g_autofree char *row = g_malloc(count * size + 1);
        for (uint64_t i = 0; i < count; i++)
            memcpy(row + i * size, copy + i * numbers->stride + column->offset, size);

        numbers_sort(&column->type, row, count);
        for (uint64_t i = 0; i < count; i++)
            memcpy(copy + i * numbers->stride + column->offset, row + i * size, size);
    }
    return g_bytes_new_take(copy, numbers->size);
}
