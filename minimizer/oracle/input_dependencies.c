#include "minimizer/oracle/input_dependencies.h"

#include <math.h>

#include "core/base/hash.h"
#include "core/edit/calls.h"
#include "core/edit/dependence.h"
#include "core/edit/ranges.h"
#include "core/model/launch.h"

void dependency_list_clear(struct dependency_list *dependencies)
{
    g_free(dependencies->items);
    *dependencies = (struct dependency_list){0};
}

static uint64_t upload_size(const struct trace *trace, const struct input_dependency *dependency)
{
    return call_upload(trace_call(trace, dependency->call_number))->size;
}

static int larger_buffer_first(const void *a, const void *b, void *trace)
{
    uint64_t first = upload_size(trace, a);
    uint64_t second = upload_size(trace, b);
    return (first < second) - (first > second);
}

/* The makers of the launch's buffers, and the last copy into each piece of shared memory. */
static void add_buffer_dependencies(struct dependency_list *dependencies, const struct trace *trace,
                                    uint64_t launch, const bool *needed)
{
    g_autoptr(GHashTable) filled = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < trace_call_index(trace, launch); i++) {
        const struct call *call = trace->calls.items[i];
        if (value_byte_count(call_upload(call)) == 0)
            continue;

        if (needed[i])
            *list_add(dependencies) =
                (struct input_dependency){INPUT_ZERO_BUFFER, .call_number = call->began};
        const struct value *target = call_value(call, MEANS_TO);
        if (call_has(call, EFFECT_TRANSFER) && target->kind == VALUE_POINTER)
            g_hash_table_insert(filled, GUINT_TO_POINTER(target->object), (void *)call);
    }

    g_autoptr(GList) copies = g_hash_table_get_values(filled);
    for (const GList *link = copies; link; link = link->next) {
        const struct call *copy = link->data;
        *list_add(dependencies) =
            (struct input_dependency){INPUT_ZERO_BUFFER, .call_number = copy->began};
    }
}

static uint64_t argument_digest(const struct value *argument)
{
    size_t size = value_byte_count(argument);
    return size > 0 ? hash_bytes(g_bytes_get_data(argument->bytes, NULL), size) : 0;
}

/* A longer one is a struct, whose pointers would go too. */
static void add_argument_dependencies(struct dependency_list *dependencies,
                                      const struct call *launch)
{
    FOR_EACH (argument, call_value(launch, MEANS_ARGUMENTS)->list) {
        if (argument->bytes && value_byte_count(argument) <= sizeof(uint64_t))
            *list_add(dependencies) = (struct input_dependency){
                INPUT_ZERO_ARGUMENT, launch->began, .argument = argument_digest(argument)};
    }
}

struct dependency_list dependencies_to_try(const struct trace *trace, uint64_t launch)
{
    struct dependency_list dependencies = {0};
    const struct call *call = trace_call(trace, launch);
    if (!call || !call_has(call, EFFECT_LAUNCH))
        return dependencies;

    g_autofree bool *needed = trace_needed_calls(trace, launch);
    add_buffer_dependencies(&dependencies, trace, launch, needed);
    if (dependencies.count > 0)
        qsort_r(dependencies.items, dependencies.count, sizeof *dependencies.items,
                larger_buffer_first, (void *)trace);

    for (size_t i = 0; i < trace->calls.count; i++) {
        if (needed[i] && value_byte_count(call_scalar(trace->calls.items[i])) > 0)
            *list_add(&dependencies) = (struct input_dependency){
                INPUT_ZERO_ARGUMENT, .call_number = trace->calls.items[i]->began};
    }
    add_argument_dependencies(&dependencies, call);
    *list_add(&dependencies) =
        (struct input_dependency){INPUT_FIRST_WORK_ITEM, .call_number = launch};
    return dependencies;
}

struct dependency_list dependencies_that_matter(const struct dependency_list *tried)
{
    enum influence best = INFLUENCE_STOPS;
    FOR_EACH (dependency, *tried)
        best = MAX(best, dependency->influence);

    struct dependency_list dependencies = {0};
    bool has_buffer = false;
    FOR_EACH (dependency, *tried) {
        if (dependency->influence < best ||
            (has_buffer && dependency->kind != INPUT_FIRST_WORK_ITEM))
            continue;

        has_buffer |= dependency->kind == INPUT_ZERO_BUFFER;
        *list_add(&dependencies) = *dependency;
    }
    return dependencies;
}

static void add_input(struct dependency_list *inputs, uint64_t call_number)
{
    FOR_EACH (input, *inputs) {
        if (input->call_number == call_number)
            return;
    }
    *list_add(inputs) =
        (struct input_dependency){INPUT_ORDINARY_VALUES, .call_number = call_number};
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

struct dependency_list inputs_to_make_ordinary(const struct trace *trace,
                                               const struct dependency_list *zeroing)
{
    enum {
        MOST_OF_A_KIND = 6,
        LARGEST_FILL = 256 << 20,
    };
    SCOPED(dependency_list) uploads = {0};
    SCOPED(dependency_list) scalars = {0};
    for (size_t i = trace->calls.count; i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        if (call_upload(call)->size > 0 && call_upload(call)->size <= LARGEST_FILL)
            *list_add(&uploads) = (struct input_dependency){.call_number = call->began};
        else if (is_zero_or_not_finite(call_scalar(call)))
            *list_add(&scalars) = (struct input_dependency){.call_number = call->began};
    }
    if (uploads.count > 0)
        qsort_r(uploads.items, uploads.count, sizeof *uploads.items, larger_buffer_first,
                (void *)trace);

    struct dependency_list inputs = {0};
    FOR_EACH (dependency, *zeroing) {
        if (dependency->kind != INPUT_FIRST_WORK_ITEM && !dependency->argument)
            add_input(&inputs, dependency->call_number);
    }
    for (size_t i = 0; i < MIN(uploads.count, MOST_OF_A_KIND); i++)
        add_input(&inputs, uploads.items[i].call_number);
    for (size_t i = 0; i < MIN(scalars.count, MOST_OF_A_KIND); i++)
        add_input(&inputs, scalars.items[i].call_number);
    return inputs;
}

/* The input's type is not known, so each type gets a word that is ordinary for it. */
struct dependency_list ordinary_dependencies(const struct input_dependency *input, bool is_for_loop)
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

    struct dependency_list dependencies = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (is_for_loop || !words[i].is_for_loop)
            *list_add(&dependencies) = (struct input_dependency){
                INPUT_ORDINARY_VALUES, input->call_number, .word = words[i].integer};
    }
    return dependencies;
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
        call_set_scalar(call, words, size);
}

static void zero_arguments(struct call *launch, uint64_t digest)
{
    const struct value *arguments = call_value(launch, MEANS_ARGUMENTS);
    for (size_t i = 0; i < arguments->list.count; i++) {
        if (argument_digest(value_item(arguments, i)) == digest)
            launch_fill_argument(launch, i, 0, SIZE_MAX, 0);
    }
}

struct trace *trace_with_changed_input(const struct trace *trace,
                                       const struct input_dependency *dependency)
{
    static const uint64_t first[MAX_DIMENSIONS] = {0};
    if (!trace_call(trace, dependency->call_number))
        return NULL;

    struct trace *changed = trace_copy(trace);
    struct call *call =
        trace_edit_call(changed, trace_call_index(changed, dependency->call_number));
    if (dependency->kind == INPUT_ZERO_BUFFER)
        call_set_upload(call, NULL);
    else if (dependency->argument)
        zero_arguments(call, dependency->argument);
    else if (dependency->kind == INPUT_ZERO_ARGUMENT)
        call_zero_scalar(call);
    else if (dependency->kind == INPUT_ORDINARY_VALUES)
        fill_input(call, dependency->word);
    else
        launch_set_work_item(call, first);
    return changed;
}
