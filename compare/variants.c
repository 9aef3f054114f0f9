#include "compare/variants.h"

#include <math.h>

#include "compare/numbers.h"
#include "compare/runs.h"
#include "core/edit/calls.h"
#include "core/edit/changes.h"
#include "core/edit/isolate.h"

/* Bytes that fill a half, a float or a double with such a number. */
enum {
    NAN_BYTE = 0xff,
    FINITE_BYTE = 0x4d,
};

struct variant_run {
    struct results *items;
    size_t count;
};

static void variant_run_free(void *data)
{
    struct variant_run *run = data;
    FOR_EACH (results, *run)
        contents_list_clear(&results->after);
    g_free(run->items);
    g_free(run);
}

/* ---- Other sources */

static void change_program(const struct session *session, struct trace *trace, uint32_t program,
                           enum variant variant)
{
    const struct api_results *api = api_results[trace_api(trace)];
    if (variant == VARIANT_REVERSED_ORDER) {
        trace_add_prelude(trace, program, api->reversed_order);
        return;
    }

    SCOPED(source) source = program_source(trace, program);
    g_autofree char *options = model_options(session->model, program);
    g_autofree char *text =
        variant == VARIANT_EXACT_ROUNDING
            ? api->with_exact_rounding(source.text)
            : api->with_largest_errors(source.text, api->precision_of(source.text, options),
                                       variant == VARIANT_ERRORS_UP ? 1 : -1);
    program_set_source(trace, program, text);
}

static void fill_new_memory(const struct session *session, struct trace *trace, uint8_t byte)
{
    FOR_EACH (object, session->trace->objects) {
        const struct call *maker = model_object(session->model, object->id)->maker;
        if (object->kind != OBJECT_MEM || !maker || call_upload(maker)->kind == VALUE_POINTER ||
            object->size > G_MAXINT32)
            continue;

        void *filled = memset(g_malloc(object->size + 1), byte, object->size);
        g_autoptr(GBytes) bytes = g_bytes_new_take(filled, object->size);
        trace_set_first_contents(trace, &(struct contents){object->id, bytes});
    }
}

static struct trace *trace_for(const struct session *session, enum variant variant)
{
    struct trace *trace = trace_copy(session->trace);
    bool has_garbage = variant == VARIANT_NAN_GARBAGE || variant == VARIANT_FINITE_GARBAGE;
    if (has_garbage)
        fill_new_memory(session, trace, variant == VARIANT_NAN_GARBAGE ? NAN_BYTE : FINITE_BYTE);
    if (variant == VARIANT_NONE || variant == VARIANT_NUDGED_INPUTS || has_garbage)
        return trace;

    SCOPED(program_list) programs = trace_source_programs(trace);
    FOR_EACH (program, programs) {
        if (model_object(session->model, *program)->build &&
            model_made_with(session->model, *program, MEANS_SOURCES)->list.count > 0)
            change_program(session, trace, *program, variant);
    }
    return trace;
}

/* ---- Other inputs */

/* A number with few digits, such as an index, is exact, and so is most that is done with it. */
static void nudge(const struct number_type *type, char *number, GRand *random)
{
    uint64_t bits = 0;
    memcpy(&bits, number, type->size);
    if (!type->is_float || (uint8_t)bits == 0 || !isnormal(number_value(type, number)))
        return;

    bits ^= g_rand_boolean(random);
    memcpy(number, &bits, type->size);
}

static GBytes *nudged(const struct argument_list *arguments, const struct contents *contents)
{
    size_t size = g_bytes_get_size(contents->bytes);
    char *copy = g_memdup2(g_bytes_get_data(contents->bytes, NULL), size);
    g_autoptr(GRand) random = g_rand_new_with_seed(contents->object);
    FOR_EACH (numbers, *arguments) {
        bool fits = numbers->whole == contents->object && numbers->offset <= size &&
                    numbers->size <= size - numbers->offset;
        uint64_t count = fits ? numbers_count(numbers) : 0;
        for (uint64_t n = 0; n < count; n++)
            nudge(&column_of(numbers, n)->type, copy + numbers->offset + offset_of(numbers, n),
                  random);
    }
    return g_bytes_new_take(copy, size);
}

static struct contents_list nudged_inputs(const struct session *session,
                                          const struct compared_launch *launch)
{
    struct contents_list inputs = {0};
    SCOPED(argument_list) arguments =
        arguments_as_numbers(session->model, session->reader, &launch->launch);
    FOR_EACH (contents, launch->before)
        *list_add(&inputs) = (struct contents){contents->object, nudged(&arguments, contents)};
    return inputs;
}

/* ---- Running */

static void run_variant(const struct batch *batch, struct launch_run run, enum variant variant,
                        struct results *results)
{
    size_t count = batch->launches.count;
    g_autofree struct contents_list *inputs = g_new0(struct contents_list, count);
    for (size_t i = 0; variant == VARIANT_NUDGED_INPUTS && i < count; i++) {
        if (run.is_chosen[i])
            inputs[i] = nudged_inputs(batch->session, &batch->launches.items[i]);
        run.inputs = inputs;
        run.is_whole_trace = false;
    }

    if (variant == VARIANT_EXACT_ROUNDING)
        run.build_options = api_results[run.device->api]->exact_option;
    g_autofree char *failure = batch_run(batch, &run, results);

    /* A device need not offer that option. */
    if (failure && g_steal_pointer(&run.build_options)) {
        for (size_t i = 0; i < count; i++) {
            if (run.is_chosen[i])
                contents_list_clear(&results[i].after);
        }
        g_free(batch_run(batch, &run, results));
    }

    for (size_t i = 0; i < count; i++)
        contents_list_clear(&inputs[i]);
}

static struct variant_run *run_on_suspects(const struct batch *batch, size_t party,
                                           enum variant variant)
{
    static const enum extent extents[] = {EXTENT_WHOLE, EXTENT_SOME_GROUPS, EXTENT_READ_BACK};
    const struct session *session = batch->session;
    const struct party *parties = session->parties.items;
    struct variant_run *made = g_new(struct variant_run, 1);
    *made =
        (struct variant_run){g_new0(struct results, batch->launches.count), batch->launches.count};

    AUTO(trace) trace = trace_for(session, variant);
    g_autofree bool *is_chosen = g_new0(bool, made->count);
    for (size_t e = 0; e < G_N_ELEMENTS(extents); e++) {
        for (size_t i = 0; i < made->count; i++) {
            const struct compared_launch *launch = &batch->launches.items[i];
            is_chosen[i] = launch->is_suspect && launch->results[party].extent == extents[e];
        }

        struct launch_run run = {
            .trace = trace,
            .device = parties[party].device ?: parties[REFERENCE].device,
            .is_chosen = is_chosen,
            .is_whole_trace = extents[e] == EXTENT_READ_BACK,
            .is_some_groups = extents[e] == EXTENT_SOME_GROUPS,
        };
        run_variant(batch, run, variant, made->items);
    }
    return made;
}

const struct results *variant_results(struct batch *batch, const struct compared_launch *launch,
                                      size_t party, enum variant variant)
{
    if (!batch->variants)
        batch->variants = g_hash_table_new_full(NULL, NULL, NULL, variant_run_free);

    void *key = GSIZE_TO_POINTER(party * VARIANT_COUNT + variant);
    struct variant_run *run = g_hash_table_lookup(batch->variants, key);
    if (!run) {
        run = run_on_suspects(batch, party, variant);
        g_hash_table_insert(batch->variants, key, run);
    }
    return &run->items[launch - batch->launches.items];
}
