#include "triage/reduction/cures.h"

#include "core/launch.h"
#include "minimizer/calls.h"
#include "minimizer/isolate.h"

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
    if (!call || !call_is(call, TRAIT_LAUNCH))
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
    else
        launch_set_work_item(call, first);
    return cured;
}
