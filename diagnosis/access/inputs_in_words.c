#include "diagnosis/access/inputs_in_words.h"

#include <inttypes.h>

#include "diagnosis/context/phrases.h"
#include "diagnosis/runs/narrow.h"
#include "source/text/typed_values.h"
#include <math.h>

const void *element_bytes(struct diagnosis_context *context, const struct element *element)
{
    GBytes *contents = replay_contents(contents_before(context, context->call), element->memory);
    return contents ? g_bytes_get_region(contents, 1, element->offset, element->size) : NULL;
}

static uint64_t offset_in_argument(const struct diagnosis_context *context,
                                   const struct element *element)
{
    return element->offset - bound_offset(context, element->argument);
}

/* Makes the element this much larger around itself, if the buffer has those bytes. */
static bool widen(struct diagnosis_context *context, struct element *element, uint64_t size)
{
    struct element wide = *element;
    wide.offset -= offset_in_argument(context, element) % size;
    wide.size = size;
    if (!element_bytes(context, &wide))
        return false;

    *element = wide;
    return true;
}

/* An infinity, or the NaN that processors make. Other NaNs have the bits of small negative ints. */
static bool is_special_float(struct diagnosis_context *context, struct element element)
{
    enum {
        SIGN_AND_QUIET = 0x80400000,
        EXPONENT = 0x7f800000
    };
    uint32_t bits = 0;
    if (element.size <= sizeof bits && widen(context, &element, sizeof bits))
        memcpy(&bits, element_bytes(context, &element), sizeof bits);
    return (bits & ~SIGN_AND_QUIET) == EXPONENT;
}

/* Kernels for many types take pointers to bytes, and cast them. */
struct number_type element_number(struct diagnosis_context *context, struct element *element)
{
    struct scalar scalar = {0};
    bool is_typed = type_scalar_at(bound_type(context, element->argument),
                                   offset_in_argument(context, element), &scalar);
    struct element whole = *element;
    whole.offset -= offset_in_argument(context, element) - scalar.offset;
    whole.size = scalar.type.size;
    if (is_typed && scalar.type.size > 1 && element_bytes(context, &whole)) {
        *element = whole;
        return scalar.type;
    }

    if (is_special_float(context, *element) && widen(context, element, sizeof(float)))
        return (struct number_type){"float", sizeof(float), 1, true, true};
    return is_typed && element->size == 1
               ? scalar.type
               : (struct number_type){"int", element->size, 1, false, true};
}

/* An image's contents are read with no padding between its rows. */
static const char *pixel_phrase(struct diagnosis_context *context, const struct element *element)
{
    const struct call *maker = model_object(context->model, element->memory)->maker;
    int position = maker ? api_find_role(maker->id, ROLE_IMAGE_DESC) : API_NONE;
    GBytes *contents = replay_contents(contents_before(context, context->call), element->memory);
    if (position == API_NONE || !contents)
        return "a pixel";

    const struct value *shape = &maker->arguments[position];
    uint64_t width = value_item(shape, IMAGE_WIDTH)->number;
    uint64_t height = value_item(shape, IMAGE_HEIGHT)->number;
    bool is_flat = value_item(shape, IMAGE_DEPTH)->number <= 1 &&
                   value_item(shape, IMAGE_ARRAY_SIZE)->number <= 1;
    uint64_t size = is_flat && width && height ? g_bytes_get_size(contents) / width / height : 0;
    if (size == 0)
        return "a pixel";

    uint64_t index = element->offset / size;
    return phrase(context, "pixel (%" PRIu64 ", %" PRIu64 ")", index % width, index / width);
}

const char *element_phrase(struct diagnosis_context *context, const struct element *element)
{
    const char *name = argument_name_phrase(context, element->argument);
    if (has_form(context, bound_object(context, element->argument), FORM_IMAGE))
        return phrase(context, "%s of %s", pixel_phrase(context, element), name);

    const struct source_type *type = bound_type(context, element->argument);
    uint64_t offset = offset_in_argument(context, element);
    if (type->size == 0 && standing_checker(context) && offset % MAX(element->size, 1) == 0)
        return phrase(context, "element %" PRIu64 " of %s (of %" PRIu64 " bytes each)",
                      offset / MAX(element->size, 1), name, element->size);
    if (type->size == 0 || (type->size == 1 && element->size > 1))
        return phrase(context, "the %" PRIu64 " bytes at offset %" PRIu64 " of %s", element->size,
                      offset, name);

    struct scalar scalar = {0};
    bool is_part = type_scalar_at(type, offset, &scalar) && *scalar.name;
    return phrase(context, "%selement %" PRIu64 " of %s",
                  is_part ? phrase(context, "`%s` of ", scalar.name) : "", offset / type->size,
                  name);
}

const char *valued_element_phrase(struct diagnosis_context *context, const struct element *element)
{
    if (has_form(context, bound_object(context, element->argument), FORM_IMAGE))
        return element_phrase(context, element);

    struct element whole = *element;
    struct number_type type = element_number(context, &whole);
    const void *bytes = element_bytes(context, &whole);
    g_autofree char *number =
        isnan(number_value(&type, bytes)) ? g_strdup("NaN") : number_text(&type, bytes);
    bool is_declared = type_has_values(bound_type(context, element->argument)) &&
                       bound_type(context, element->argument)->size >= whole.size;
    const char *reading = is_declared     ? "which is"
                          : type.is_float ? "as a float,"
                                          : "as an integer,";
    return phrase(context, "%s (%s %s)", element_phrase(context, &whole), reading, number);
}

const char *scalar_phrase(struct diagnosis_context *context, const struct launch_argument *argument)
{
    const struct launch *launch = &context->launch;
    size_t index = argument - launch->arguments.items;
    g_autofree char *value =
        argument_text(context->model, launch, index, launch_parameter(context, launch, index));
    return phrase(context, "%s (which is %s)", argument_name_phrase(context, argument), value);
}

void cite_element(struct diagnosis_context *context, const struct element *element)
{
    if (element->argument && context->detours == 0)
        context->diagnosis.element =
            (struct byte_range){element->memory, element->offset, element->size};
}
