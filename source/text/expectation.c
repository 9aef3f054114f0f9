#include "source/text/expectation.h"

#include <math.h>

#include "core/edit/calls.h"
#include "core/edit/operations.h"
#include "source/text/api_results.h"

/* ---- Numbers */

double numbers_gap(const struct number_type *type, const void *first, const void *second)
{
    if (memcmp(first, second, type->size) == 0)
        return 0;

    double a = number_value(type, first);
    double b = number_value(type, second);
    if (isnan(a) || isnan(b))
        return isnan(a) && isnan(b) ? 0 : INFINITY;

    /* A double cannot tell all 64-bit integers apart. */
    return type->is_float ? fabs(a - b) : MAX(fabs(a - b), 1);
}

bool numbers_agree(const struct number_type *type, const void *first, const void *second,
                   struct tolerance tolerance)
{
    double gap = numbers_gap(type, first, second);
    if (gap <= tolerance.absolute)
        return true;
    if (!type->is_float || isinf(gap))
        return false;

    double larger = MAX(fabs(number_value(type, first)), fabs(number_value(type, second)));
    return gap <= tolerance.absolute + tolerance.relative * larger;
}

static int compare_numbers(const void *first, const void *second, void *context)
{
    const struct number_type *type = context;
    double a = number_value(type, first);
    double b = number_value(type, second);
    if (isnan(a) || isnan(b))
        return !!isnan(a) - !!isnan(b);
    if (a != b || type->is_float || type->size < sizeof(uint64_t))
        return (a > b) - (a < b);

    /* Integers that one double stands for are close, and have one sign. */
    uint64_t bits[2];
    memcpy(&bits[0], first, sizeof *bits);
    memcpy(&bits[1], second, sizeof *bits);
    return (bits[0] > bits[1]) - (bits[0] < bits[1]);
}

void numbers_sort(const struct number_type *type, void *numbers, size_t count)
{
    qsort_r(numbers, count, type->size, compare_numbers, (void *)type);
}

/* ---- What a trace expects */

static const struct call *last_read(const struct trace *trace)
{
    for (size_t i = trace->calls.count; i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        if (call_has(call, EFFECT_TRANSFER))
            return call_value(call, MEANS_TO)->kind == VALUE_POINTER ? call : NULL;
    }
    return NULL;
}

static double at_least_zero(double number)
{
    return number > 0 && isfinite(number) ? number : 0;
}

bool expectation_of(const struct trace *trace, const struct fault *fault,
                    struct expectation *expectation)
{
    const struct match_rule *rule = &fault->mismatch.rule;
    const struct call *read = fault->kind == FAULT_MISMATCH ? last_read(trace) : NULL;
    struct number_type type;
    if (!read || !number_type_named(rule->type, &type) || type.width != 1 || rule->step == 0)
        return false;

    const struct value *results = call_value(read, MEANS_TO);
    uint64_t numbers = MIN(value_byte_count(results), results->size) / type.size;
    if (rule->first >= numbers)
        return false;

    uint64_t step = MIN(rule->step, numbers);
    uint64_t count = MIN(rule->count ?: numbers, (numbers - rule->first - 1) / step + 1);
    size_t size = (rule->first + (count - 1) * step + 1) * type.size;
    *expectation = (struct expectation){
        .read = read,
        .type = type,
        .first = rule->first,
        .step = step,
        .count = count,
        .per_element = CLAMP(rule->per_element, 1, numbers),
        .tolerance = {at_least_zero(rule->relative), at_least_zero(rule->absolute)},
        .is_unordered = rule->is_unordered,
        .bytes = g_bytes_new_from_bytes(results->bytes, 0, size),
    };
    return true;
}

void expectation_clear(struct expectation *expectation)
{
    g_clear_pointer(&expectation->bytes, g_bytes_unref);
}

static char *numbers_that_count(const struct expectation *expectation, const char *all)
{
    size_t size = expectation->type.size;
    char *numbers = g_malloc(expectation->count * size);
    for (uint64_t i = 0; i < expectation->count; i++)
        memcpy(numbers + i * size, all + (expectation->first + i * expectation->step) * size, size);

    if (expectation->is_unordered)
        numbers_sort(&expectation->type, numbers, expectation->count);
    return numbers;
}

bool expectation_is_missed(const struct expectation *expectation, const void *got,
                           struct mismatch *found)
{
    const struct number_type *type = &expectation->type;
    g_autofree char *right =
        numbers_that_count(expectation, g_bytes_get_data(expectation->bytes, NULL));
    g_autofree char *seen = numbers_that_count(expectation, got);

    uint64_t differing = 0;
    for (uint64_t i = 0; i < expectation->count; i++) {
        size_t at = i * type->size;
        if (numbers_agree(type, right + at, seen + at, expectation->tolerance) || differing++ > 0)
            continue;

        g_free(found->expected);
        g_free(found->got);
        found->element = (expectation->first + i * expectation->step) / expectation->per_element;
        found->expected = number_text(type, right + at);
        found->got = number_text(type, seen + at);
    }

    if (differing > 0)
        found->differing = differing;
    return differing > 0;
}

/* An exported program is to run on the devices that are right as well. */
static void suit_every_device(struct trace *trace, const struct api_results *api)
{
    for (size_t i = 0; i < trace->calls.count; i++) {
        struct call *older = api->oldest_form(trace->calls.items[i]);
        if (older)
            trace_replace_call(trace, i, older);
        if (call_api(trace->calls.items[i])->result_kind == OBJECT_MEM)
            api->allow_reading(trace_edit_call(trace, i));
    }
}

void trace_add_expectation(struct trace *trace, uint64_t launch, const struct value *from,
                           GBytes *results)
{
    g_autofree bool *keep = g_new0(bool, trace->calls.count);
    for (size_t i = 0; i < trace->calls.count; i++)
        keep[i] = trace->calls.items[i]->began <= launch;
    trace_keep_calls(trace, keep);
    trace_drop_unused(trace);

    size_t size = g_bytes_get_size(results);
    struct object *region = trace_add_object(trace, OBJECT_HOST);
    region->size = size;

    const struct api_results *api = api_results[trace_api(trace)];
    suit_every_device(trace, api);
    AUTO(model) model = model_new(trace);
    const struct call *call = trace_call(trace, launch);
    struct call *read = api->read_memory(model, call_value(call, MEANS_QUEUE), from,
                                         value_pointer(region->id, 0, size, results));
    read->thread = call->thread;

    /* A queue need not keep its commands in order. */
    if (!model_is_in_order(model, call_value(call, MEANS_QUEUE)->object, launch)) {
        struct call *wait = call_edits(call)->wait_for_queue(call_value(call, MEANS_QUEUE));
        wait->thread = call->thread;
        trace_add_call(trace, wait);
    }
    trace_add_call(trace, read);
}

void trace_change_expectation(struct trace *trace, GBytes *results)
{
    size_t index = trace_call_index(trace, last_read(trace)->began);
    struct value *to = call_edit_value(trace_edit_call(trace, index), MEANS_TO);
    value_replace(to, value_pointer(to->object, to->number, to->size, results));
}
