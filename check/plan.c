#include "check/plan.h"

#include <inttypes.h>

#include "core/base/digest.h"
#include "diagnosis/checker/launch_parts.h"
#include "runner/result/replay_result.h"

enum {
    MOST_SHAPES = 256,  /* of one kernel */
    MOST_VARIANTS = 32, /* of one shape */
};

/* Bytes of inputs up to which launches of each novelty are chosen. */
static const uint64_t input_limits[NOVELTY_COUNT] = {UINT64_MAX, 1 << 30, 256 << 20};

struct candidate {
    const struct call *call;
    struct id_list unwritten;
    uint64_t bytes;
    bool is_distinct;
};

struct launch_shape {
    enum novelty novelty;               /* of the first */
    LIST_OF(struct candidate) variants; /* the first launch with each set of values */
    struct candidate last;
};

struct survey {
    struct launch_plan *plan;
    struct coverage *coverage;
    GHashTable *program_keys; /* by the program's id */
    GHashTable *shape_counts; /* by the kernel's key */
    GHashTable *shapes;       /* by their keys */
    GPtrArray *shapes_in_order;
    GHashTable *variant_keys;
    GHashTable *written;
    uint64_t bytes;
};

static void launch_shape_free(void *data)
{
    struct launch_shape *shape = data;
    FOR_EACH (variant, shape->variants)
        id_list_clear(&variant->unwritten);
    g_free(shape->variants.items);
    g_free(shape);
}

static void survey_clear(struct survey *survey)
{
    g_hash_table_unref(survey->program_keys);
    g_hash_table_unref(survey->shape_counts);
    g_hash_table_unref(survey->shapes);
    g_ptr_array_unref(survey->shapes_in_order);
    g_hash_table_unref(survey->variant_keys);
    g_hash_table_unref(survey->written);
}

/* ---- Keys */

/* A test suite builds one source many times. */
static const char *program_key(struct survey *survey, uint32_t program)
{
    char *key = g_hash_table_lookup(survey->program_keys, GUINT_TO_POINTER(program));
    if (key)
        return key;

    SCOPED(source) source = program_source(survey->plan->trace, program);
    g_autofree char *options = model_options(survey->plan->model, program);
    g_autofree char *text = source.text ? g_strconcat(options ?: "", "\n", source.text, NULL)
                                        : g_strdup_printf("%" PRIu32, program);
    key = id_from_text(text);
    g_hash_table_insert(survey->program_keys, GUINT_TO_POINTER(program), key);
    return key;
}

static void append_shape(GString *key, const struct survey *survey, const struct launch *launch)
{
    for (int i = 0; i < MAX_DIMENSIONS; i++)
        g_string_append_printf(key, " %" PRIu64 "/%" PRIu64, launch->global[i], launch->local[i]);

    FOR_EACH (argument, launch->arguments) {
        uint64_t size = model_object(survey->plan->model, argument->value->object)->size;
        g_string_append_printf(key, " %" PRIu64, size ?: argument->size);
    }
}

static void append_values(GString *key, const struct launch *launch,
                          const struct id_list *unwritten)
{
    for (int i = 0; i < MAX_DIMENSIONS; i++)
        g_string_append_printf(key, " +%" PRIu64, launch->offset[i]);

    FOR_EACH (argument, launch->arguments) {
        const struct value *value = argument->value;
        if (value->bytes && !value->object)
            g_string_append_printf(key, " %.16s", digest_of_bytes(value->bytes).hex);
        else
            g_string_append(key, id_list_has(unwritten, value->object) ? " new" : " -");
    }
}

/* ---- One pass through the calls */

static struct candidate candidate_of(const struct survey *survey, const struct call *call)
{
    const struct model *model = survey->plan->model;
    struct candidate candidate = {call, .bytes = 0};
    SCOPED(id_list) memory = model_device_memory(model, call);
    FOR_EACH (id, memory) {
        const struct object_facts *facts = model_object(model, *id);
        candidate.bytes += MIN(facts->size, G_MAXUINT32);
        if (facts->form == FORM_BUFFER && facts->maker && !facts->maker->restores && !facts->host &&
            !g_hash_table_contains(survey->written, GUINT_TO_POINTER(*id)))
            *list_add(&candidate.unwritten) = *id;
    }
    return candidate;
}

/* NULL where the kernel has too many already. */
static struct launch_shape *find_shape(struct survey *survey, const char *kernel, const char *key)
{
    struct launch_shape *shape = g_hash_table_lookup(survey->shapes, key);
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(survey->shape_counts, kernel));
    if (shape || count == MOST_SHAPES)
        return shape;

    shape = g_new0(struct launch_shape, 1);
    shape->novelty = count ? NEW_SHAPE : NEW_KERNEL;
    g_hash_table_insert(survey->shapes, g_strdup(key), shape);
    g_ptr_array_add(survey->shapes_in_order, shape);
    g_hash_table_insert(survey->shape_counts, g_strdup(kernel), GSIZE_TO_POINTER(count + 1));
    return shape;
}

static void sort_launch(struct survey *survey, const struct launch *launch)
{
    g_autofree char *kernel = g_strconcat(program_key(survey, launch->program), launch->name, NULL);
    g_autoptr(GString) key = g_string_new(kernel);
    append_shape(key, survey, launch);
    struct launch_shape *shape = find_shape(survey, kernel, key->str);

    struct candidate candidate = candidate_of(survey, launch->call);
    append_values(key, launch, &candidate.unwritten);
    bool is_distinct = g_hash_table_add(survey->variant_keys, id_from_text(key->str));
    survey->coverage->distinct += is_distinct;

    if (shape)
        shape->last = (struct candidate){candidate.call, .bytes = candidate.bytes};
    candidate.is_distinct = is_distinct;
    if (shape && is_distinct)
        *list_add(&shape->variants) = TAKE(candidate);
    id_list_clear(&candidate.unwritten);
}

static bool is_faithful(struct exactness_flow *flow, const struct launch *launch)
{
    FOR_EACH (argument, launch->arguments) {
        if (argument->value->exactness != DATA_EXACT)
            return false;
    }

    SCOPED(id_list) lost = exactness_flow_lost_inputs(flow, launch->call);
    return lost.count == 0;
}

static void survey_launch(struct survey *survey, struct exactness_flow *flow,
                          const struct call *call)
{
    struct coverage *coverage = survey->coverage;
    SCOPED(launch) launch = {0};
    if (!model_launch(survey->plan->model, call, &launch))
        return;

    coverage->launches += 1 + call->repeats;
    survey->plan->items += (double)launch_count_items(&launch) * (1 + (double)call->repeats);
    if (!string_list_has(&coverage->kernels, launch.name))
        string_list_add(&coverage->kernels, "%s", launch.name);

    if (is_faithful(flow, &launch)) {
        sort_launch(survey, &launch);
        return;
    }
    g_hash_table_add(survey->plan->unfaithful, (void *)call);
    coverage_add_gap(coverage, launch.name, "launches whose data was not recorded exactly");
    coverage->is_cut_short = true;
}

/* In doubt a buffer counts as written. A call that is not understood may write any. */
static void note_writes(struct survey *survey, const struct call *call)
{
    SCOPED(access_list) accesses = model_accesses(survey->plan->model, call);
    FOR_EACH (access, accesses) {
        if (access->writes)
            g_hash_table_add(survey->written, GUINT_TO_POINTER(access->whole));
    }

    if (call_has(call, EFFECT_UNREPLAYABLE)) {
        FOR_EACH (object, survey->plan->trace->objects)
            g_hash_table_add(survey->written, GUINT_TO_POINTER(object->id));
    }
}

/* ---- Choosing */

static void choose(struct survey *survey, struct candidate *candidate, enum novelty novelty)
{
    if (survey->bytes + candidate->bytes > input_limits[novelty])
        return;

    survey->bytes += candidate->bytes;
    *list_add(&survey->plan->launches) = (struct planned_launch){
        .call = candidate->call,
        .novelty = novelty,
        .is_distinct = candidate->is_distinct,
        .unwritten = TAKE(candidate->unwritten),
    };
}

/* The last launch has the data that is furthest from the first's. */
static void choose_last(struct survey *survey, struct launch_shape *shape)
{
    struct candidate *final = &shape->variants.items[shape->variants.count - 1];
    if (shape->last.call != shape->variants.items[0].call)
        choose(survey, shape->last.call == final->call ? final : &shape->last, NEW_VALUES);
}

static void choose_spread(struct survey *survey, struct launch_shape *shape)
{
    size_t step = shape->variants.count / MOST_VARIANTS + 1;
    for (size_t i = step; i < shape->variants.count; i += step) {
        if (shape->variants.items[i].call != shape->last.call)
            choose(survey, &shape->variants.items[i], NEW_VALUES);
    }
}

static int compare_launches(const void *a, const void *b)
{
    uint64_t first = ((const struct planned_launch *)a)->call->began;
    uint64_t second = ((const struct planned_launch *)b)->call->began;
    return (first > second) - (first < second);
}

static void sort_plan(struct launch_plan *plan)
{
    if (plan->launches.count > 1)
        qsort(plan->launches.items, plan->launches.count, sizeof *plan->launches.items,
              compare_launches);
}

static void choose_launches(struct survey *survey)
{
    GPtrArray *shapes = survey->shapes_in_order;
    for (unsigned i = 0; i < shapes->len; i++) {
        struct launch_shape *shape = shapes->pdata[i];
        choose(survey, &shape->variants.items[0], shape->novelty);
    }
    for (unsigned i = 0; i < shapes->len; i++)
        choose_last(survey, shapes->pdata[i]);
    for (unsigned i = 0; i < shapes->len; i++)
        choose_spread(survey, shapes->pdata[i]);
    sort_plan(survey->plan);
}

struct launch_plan launch_plan_new(const struct model *model, struct coverage *coverage)
{
    struct launch_plan plan = {model->trace, model, .unfaithful = g_hash_table_new(NULL, NULL)};
    SCOPED(survey) survey = {
        .plan = &plan,
        .coverage = coverage,
        .program_keys = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .shape_counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .shapes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .shapes_in_order = g_ptr_array_new_with_free_func(launch_shape_free),
        .variant_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .written = g_hash_table_new(NULL, NULL),
    };

    AUTO(exactness_flow) flow = exactness_flow_new(model);
    FOR_EACH (call, model->trace->calls) {
        if (call_has(*call, EFFECT_LAUNCH) && (*call)->status == 0)
            survey_launch(&survey, flow, *call);
        note_writes(&survey, *call);
        exactness_flow_add(flow, *call);
    }

    choose_launches(&survey);
    return plan;
}

void launch_plan_clear(struct launch_plan *plan)
{
    FOR_EACH (launch, plan->launches) {
        id_list_clear(&launch->unwritten);
        contents_list_clear(&launch->inputs);
    }
    g_free(plan->launches.items);
    g_hash_table_unref(plan->unfaithful);
}

struct planned_launch *launch_plan_include(struct launch_plan *plan, const struct call *call)
{
    FOR_EACH (launch, plan->launches) {
        if (launch->call == call)
            return launch;
    }

    *list_add(&plan->launches) = (struct planned_launch){.call = call};
    sort_plan(plan);
    return launch_plan_include(plan, call);
}
