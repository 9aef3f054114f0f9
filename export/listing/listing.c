#include "export/listing/listing.h"

enum {
    FIRST_LETTER = 'a',
    MOST_NUMBERS = 26, /* of one step that may differ between rounds */
};

const char *listing_keep(struct listing *listing, char *string)
{
    g_autofree char *owned = string;
    return g_string_chunk_insert(listing->scratch, owned);
}

const char *listing_format(struct listing *listing, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    return listing_keep(listing, text);
}

const char *listing_constant(struct listing *listing, enum api_constants family, uint64_t number)
{
    const struct api_model *api = api_models[trace_api(listing->trace)];
    return listing_keep(listing, api->constant_text(family, number));
}

const char *listing_join(struct listing *listing, const struct string_list *items)
{
    GString *joined = g_string_new(NULL);
    FOR_EACH (item, *items)
        g_string_append_printf(joined, "%s%s", item == items->items ? "" : ", ", *item);
    return listing_keep(listing, g_string_free(joined, FALSE));
}

void listing_line(struct listing *listing, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(listing->step, format, arguments);
    va_end(arguments);

    g_string_append_c(listing->step, '\n');
}

/* A mark is followed by a letter for its number, as a language may reorder or drop what it asked
 * for. */
static void take_marked_numbers(struct listing *listing, struct step *step)
{
    GString *text = listing->step;
    for (char *mark = text->str; (mark = strstr(mark, NUMBER_MARK)); mark++) {
        const struct step_number *asked = &listing->pending.numbers.items[mark[1] - FIRST_LETTER];
        struct step_number *number = list_add(&step->numbers);
        number->type = asked->type;
        *list_add(&number->bits) = asked->bits.items[0];
        g_string_erase(text, mark + 1 - text->str, 1);
    }
}

void listing_end_step(struct listing *listing)
{
    struct step *pending = &listing->pending;
    if (listing->step->len == 0) {
        step_drop_numbers(pending);
        return;
    }

    struct step step = {.opens_paragraph = pending->opens_paragraph,
                        .uses_status = pending->uses_status};
    take_marked_numbers(listing, &step);
    step.text = g_string_chunk_insert_const(listing->texts, listing->step->str);
    *list_add(&listing->routine->steps) = step;

    step_drop_numbers(pending);
    *pending = (struct step){0};
    g_string_truncate(listing->step, 0);
}

void listing_first_float_mode(struct listing *listing)
{
    struct host_change change = {.kind = CHANGE_FLOAT_MODE,
                                 .float_mode = trace_first_float_mode(listing->trace)};
    listing->routine = &listing->routines.all.items[0];
    listing->routine->float_mode = 0;
    if (change.float_mode)
        listing->language->write_change(listing, &change);
}

const char *listing_take_lines(struct listing *listing)
{
    const char *lines = g_string_chunk_insert(listing->scratch, listing->step->str);
    g_string_truncate(listing->step, 0);
    return lines;
}

const char *listing_number(struct listing *listing, const struct elements *elements, size_t index)
{
    size_t count = listing->pending.numbers.count;
    if (listing->is_folded || count == MOST_NUMBERS)
        return listing->language->literal(listing, elements, index);

    struct step_number *number = list_add(&listing->pending.numbers);
    number->type = elements->type;
    *list_add(&number->bits) = element_bits(elements, index);
    return listing_format(listing, NUMBER_MARK "%c", (char)(FIRST_LETTER + count));
}

const char *listing_counter(struct listing *listing, uint64_t number)
{
    if (number > INT64_MAX)
        return listing_constant(listing, CONSTANTS_NONE, number);

    struct elements only = {.data = (const unsigned char *)&number, .count = 1};
    number_type_named("long", &only.type);
    return listing_number(listing, &only, 0);
}

static struct string_list each_as(struct listing *listing, const struct elements *elements,
                                  typeof(listing_number) *write)
{
    struct string_list texts = {0};
    for (size_t i = 0; i < elements->count; i++)
        string_list_add(&texts, "%s", write(listing, elements, i));
    return texts;
}

struct string_list listing_literals(struct listing *listing, const struct elements *elements)
{
    return each_as(listing, elements, listing->language->literal);
}

struct string_list listing_numbers(struct listing *listing, const struct elements *elements)
{
    return each_as(listing, elements, listing_number);
}

bool parameter_may_count(const struct call *call, const struct api_parameter *parameter)
{
    enum api_meaning meaning = parameter->meaning;
    bool is_size = meaning == MEANS_SIZE && !call_has(call, EFFECT_BIND);
    return is_size || meaning == MEANS_OFFSET || meaning == MEANS_FROM_OFFSET ||
           meaning == MEANS_TO_OFFSET;
}

void listing_assign(struct listing *listing, struct variable *variable)
{
    variable->is_made = true;
    g_hash_table_add(listing->routine->assigned, variable->name);
}

bool listing_is_rejected(const struct listing *listing, const struct call *call)
{
    return fault_is_failed_call(listing->fault) && call->began == listing->fault->call_number;
}

bool listing_is_anonymous(const struct listing *listing, const struct variable *region)
{
    const struct call *call = listing->trace->calls.items[region->first];
    return region->object->kind == OBJECT_HOST && region->mentions == 1 && !region->has_contents &&
           !call_value(call, MEANS_TO)->bytes && !region->is_shared && !region->is_adopted &&
           !region->object->guarded && !region->is_given_as_svm && call->repeats == 0 &&
           !call_has(call, EFFECT_HOST);
}

const struct variable *listing_chosen(const struct listing *listing, enum object_kind kind)
{
    FOR_EACH (variable, listing->variables) {
        if (variable->object->kind == kind && variable->uses > 0 && variable_is_chosen(variable))
            return variable;
    }
    return NULL;
}
