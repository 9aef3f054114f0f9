#include "export/listing/listing.h"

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

void listing_end_step(struct listing *listing)
{
    if (listing->step->len == 0)
        return;

    listing->pending.text = g_string_chunk_insert_const(listing->texts, listing->step->str);
    *list_add(&listing->routine->steps) = TAKE(listing->pending);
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

const char *listing_counter(struct listing *listing, int64_t number)
{
    listing->pending.counter = number;
    return COUNTER_MARK;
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
           !region->is_shared && !region->is_adopted && !region->object->guarded &&
           !region->is_given_as_svm && call->repeats == 0 && !call_has(call, EFFECT_HOST);
}

const struct variable *listing_chosen(const struct listing *listing, enum object_kind kind)
{
    FOR_EACH (variable, listing->variables) {
        if (variable->object->kind == kind && variable->uses > 0 && variable_is_chosen(variable))
            return variable;
    }
    return NULL;
}
