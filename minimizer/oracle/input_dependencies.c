#include "minimizer/oracle/input_dependencies.h"

#include <math.h>

#include "api/opencl/table/calls.h"
#include "core/edit/calls.h"
#include "core/edit/ranges.h"
#include "core/model/launch.h"

void cure_list_clear(struct cure_list *cures)
{
    g_free(cures->items);
    *cures = (struct cure_list){0};
}

static int larger_buffer_first(const void *a, const void *b, void *trace)
{
    uint64_t first = call_upload(trace_call(trace, ((const struct cure *)a)->call_number))->size;
    uint64_t second = call_upload(trace_call(trace, ((const struct cure *)b)->call_number))->size;
    return (first < second) - (first > second);
}

/* The makers of the launch's buffers, and the last copy into each piece of shared memory. */
static void add_buffer_cures(struct cure_list *cures, const struct trace *trace, uint64_t launch,
                             const bool *needed)
{
    g_autoptr(GHashTable) filled = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < trace_call_index(trace, launch); i++) {
        const struct call *call = trace->calls.items[i];
        if (value_byte_count(call_upload(call)) == 0)
            continue;

        if (needed[i])
            *list_add(cures) = (struct cure){CURE_ZERO_BUFFER, .call_number = call->began};
        if (call->id == CALL_clEnqueueSVMMemcpy)
            g_hash_table_insert(filled, GUINT_TO_POINTER(call_argument(call, "to")->object),
                                (void *)call);
    }

    g_autoptr(GList) copies = g_hash_table_get_values(filled);
    for (const GList *link = copies; link; link = link->next) {
        const struct call *copy = link->data;
        *list_add(cures) = (struct cure){CURE_ZERO_BUFFER, .call_number = copy->began};
    }
}

struct cure_list cures_to_try(const struct trace *trace, uint64_t launch)
{
    struct cure_list cures = {0};
    const struct call *call = trace_call(trace, launch);
    if (!call || !call_has(call, EFFECT_LAUNCH))
        return cures;

    g_autofree bool *needed = trace_needed_calls(trace, launch);
    add_buffer_cures(&cures, trace, launch, needed);
    if (cures.count > 0)
        qsort_r(cures.items, cures.count, sizeof *cures.items, larger_buffer_first, (void *)trace);

    for (size_t i = 0; i < trace->calls.count; i++) {
        if (needed[i] && value_byte_count(call_scalar(trace->calls.items[i])) > 0)
            *list_add(&cures) =
                (struct cure){CURE_ZERO_ARGUMENT, .call_number = trace->calls.items[i]->began};
    }
    *list_add(&cures) = (struct cure){CURE_FIRST_WORK_ITEM, .call_number = launch};
    return cures;
}

struct cure_list cures_that_matter(const struct cure_list *tried)
{
    enum cure_effect best = EFFECT_STOPS;
    FOR_EACH (cure, *tried)
        best = MAX(best, cure->effect);

    struct cure_list cures = {0};
    bool has_buffer = false;
    FOR_EACH (cure, *tried) {
        if (cure->effect < best || (has_buffer && cure->kind != CURE_FIRST_WORK_ITEM))
            continue;

        has_buffer |= cure->kind == CURE_ZERO_BUFFER;
        *list_add(&cures) = *cure;
    }
    return cures;
}

static void add_input(struct cure_list *inputs, uint64_t call_number)
{
    FOR_EACH (input, *inputs) {
        if (input->call_number == call_number)
            return;
    }
    *list_add(inputs) = (struct cure){CURE_ORDINARY_VALUES, .call_number = call_number};
}

static bool is_zero_or_not_finite(const struct value *scalar)
{
    size_t size = value_byte_count(scalar);
    if (size < sizeof(float))
        return false;

    /* A double's upper half, read as a float, is of the same class. */
    float number;
    const char *bytes = g_bytes_get_data(scalar->bytes, NULL);
    memcpy(&number, bytes + size - sizeof number, sizeof number);
    return number == 0 || !isfinite(number);
}

struct cure_list inputs_to_make_ordinary(const struct trace *trace, const struct cure_list *zeroing)
{
    enum {
        MOST_OF_A_KIND = 6,
        LARGEST_FILL = 256 << 20,
    };
    SCOPED(cure_list) uploads = {0};
    SCOPED(cure_list) scalars = {0};
    for (size_t i = trace->calls.count; i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        if (call_upload(call)->size > 0 && call_upload(call)->size <= LARGEST_FILL)
            *list_add(&uploads) = (struct cure){.call_number = call->began};
        else if (is_zero_or_not_finite(call_scalar(call)))
            *list_add(&scalars) = (struct cure){.call_number = call->began};
    }
    if (uploads.count > 0)
        qsort_r(uploads.items, uploads.count, sizeof *uploads.items, larger_buffer_first,
                (void *)trace);

    struct cure_list inputs = {0};
    FOR_EACH (cure, *zeroing) {
        if (cure->kind != CURE_FIRST_WORK_ITEM)
            add_input(&inputs, cure->call_number);
    }
    for (size_t i = 0; i < MIN(uploads.count, MOST_OF_A_KIND); i++)
        add_input(&inputs, uploads.items[i].call_number);
    for (size_t i = 0; i < MIN(scalars.count, MOST_OF_A_KIND); i++)
        add_input(&inputs, scalars.items[i].call_number);
    return inputs;
}

/* The input's type is not known, so each type gets a word that is ordinary for it. */
struct cure_list ordinary_cures(const struct cure *input, bool is_for_loop)
{
    static const struct {
        union {
            uint32_t integer;
            float real;
        };
        bool is_for_loop;
    } words[] = {
        {.integer = 1},
        {.real = 1},
        {.integer = 0x40404040}, /* grey pixels, and about 3 as a float */
        {.integer = 1000, .is_for_loop = true},
        {.real = -1000, .is_for_loop = true},
    };

    struct cure_list cures = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (is_for_loop || !words[i].is_for_loop)
            *list_add(&cures) =
                (struct cure){CURE_ORDINARY_VALUES, input->call_number, .word = words[i].integer};
    }
    return cures;
}

static void fill_input(struct call *call, uint32_t word)
{
    size_t size = call_upload(call)->size ?: value_byte_count(call_scalar(call));
    uint32_t *words = g_new(uint32_t, size / sizeof word + 1);
    for (size_t i = 0; i <= size / sizeof word; i++)
        words[i] = word;

    g_autoptr(GBytes) bytes = g_bytes_new_take(words, size);
    if (call_upload(call)->size > 0)
        call_set_upload(call, bytes);
    else if (size > 0)
        value_replace(call_edit_argument(call, "value"), value_bytes(words, size));
}

struct trace *trace_with_cure(const struct trace *trace, const struct cure *cure)
{
    static const uint64_t first[MAX_DIMENSIONS] = {0};
    if (!trace_call(trace, cure->call_number))
        return NULL;

    struct trace *cured = trace_copy(trace);
    struct call *call = trace_edit_call(cured, trace_call_index(cured, cure->call_number));
    if (cure->kind == CURE_ZERO_BUFFER)
        call_set_upload(call, NULL);
    else if (cure->kind == CURE_ZERO_ARGUMENT)
        call_zero_scalar(call);
    else if (cure->kind == CURE_ORDINARY_VALUES)
        fill_input(call, cure->word);
    else
        launch_set_work_item(call, first);
    return cured;
}
