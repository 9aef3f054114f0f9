#include "api/cuda/export/plan/arguments.h"

#include "api/cuda/export/plan/code.h"
#include "export/listing/contents.h"

enum {
    WORD = sizeof(uint64_t),
    LARGEST_ALIGNMENT = 256,
};

static size_t widest_unit(size_t size)
{
    return size ? MIN(size & -size, (size_t)WORD) : 1;
}

/* Floats and integers are passed alike, so a declaration only makes the number easier to read. */
static struct number_type type_of(const struct source_parameter *parameter,
                                  const struct value *value)
{
    size_t size = value_byte_count(value);
    struct number_type declared;
    bool is_declared = parameter && !parameter->type.is_pointer &&
                       type_number(&parameter->type, &declared) &&
                       number_type_room(&declared) == size;
    return type_suiting(is_declared ? declared : unsigned_type(widest_unit(size)), value->bytes);
}

struct planned_argument argument_plan(struct listing *listing, const struct call *launch,
                                      size_t index)
{
    const struct value *value = value_item(call_value(launch, MEANS_ARGUMENTS), index);
    const struct source_parameter *parameter = function_parameter(
        kernel_function(listing->reader, call_value(launch, MEANS_KERNEL)->object, NULL), index);
    struct planned_argument argument = {
        .name = parameter_plain_name(parameter)
                    ? listing_format(listing, "%s_value", parameter->name)
                    : listing_format(listing, "argument%zu", index),
        .value = value,
        .size = WORD,
        .alignment = WORD,
    };
    if (value->kind != VALUE_BYTES)
        return argument;

    argument.size = value_byte_count(value);
    argument.elements = elements_of(type_of(parameter, value), value->bytes);
    bool is_number =
        argument.elements.count == 1 && !argument_address(listing, &argument, 0).object;
    argument.form = is_number ? ARGUMENT_NUMBER : ARGUMENT_WORDS;

    bool has_type = parameter && !parameter->type.is_pointer;
    size_t known = argument.size > sizeof(uint16_t) && !(has_type && parameter->type.alignment)
                       ? code_parameter_alignment(listing, launch, index)
                   : has_type ? parameter->type.alignment
                              : 0;
    argument.alignment = known && known <= LARGEST_ALIGNMENT ? known : widest_unit(argument.size);
    return argument;
}

struct value argument_address(const struct listing *listing,
                              const struct planned_argument *argument, size_t word)
{
    const struct elements *words = &argument->elements;
    return words->type.size == WORD && !words->type.is_float
               ? contents_address(listing, element_bits(words, word))
               : (struct value){0};
}
