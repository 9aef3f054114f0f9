#include "core/edit/dependence.h"

#include "core/edit/calls.h"
#include "core/model/model.h"
#include "core/model/stored_pointers.h"

struct object_search {
    GHashTable *objects;
    bool made;
    bool found;
};

static bool set_has(GHashTable *objects, uint32_t object)
{
    return g_hash_table_contains(objects, GUINT_TO_POINTER(object));
}

static void find_mention(const struct mention *mention, void *context)
{
    struct object_search *search = context;
    search->found |= mention->made == search->made && set_has(search->objects, mention->object);
}

static void collect_mention(const struct mention *mention, void *context)
{
    struct object_search *search = context;
    if (mention->made == search->made)
        g_hash_table_add(search->objects, GUINT_TO_POINTER(mention->object));
}

static bool mentions_any(const struct call *call, GHashTable *objects, bool made)
{
    struct object_search search = {.objects = objects, .made = made};
    call_visit_objects(call, find_mention, &search);
    return search.found;
}

static void collect_objects(const struct call *call, GHashTable *objects, bool made)
{
    struct object_search search = {.objects = objects, .made = made};
    call_visit_objects(call, collect_mention, &search);
}

static void mark_setters(const struct model *model, const struct call *goal, bool *needed)
{
    SCOPED(launch) launch = {0};
    model_launch(model, goal, &launch);
    FOR_EACH (argument, launch.arguments) {
        if (argument->setter)
            needed[trace_call_index(model->trace, argument->setter->began)] = true;
    }
}

/* A build, or a setting such as a specialization constant. */
static bool prepares_any(const struct call *call, GHashTable *objects)
{
    bool sets_nothing = call_has(call, EFFECT_CONFIGURE) &&
                        api_find_role(call->id, ROLE_BYTES) == API_NONE &&
                        !call_value(call, MEANS_KERNEL)->object;
    if (!call_has(call, EFFECT_BUILD | EFFECT_CONFIGURE) || sets_nothing)
        return false;

    return set_has(objects, call_value(call, MEANS_PROGRAM)->object) ||
           set_has(objects, call_value(call, MEANS_KERNEL)->object);
}

/* A command needs none of its wait list, as it can do without a lost event. */
static void collect_needs(const struct call *call, GHashTable *objects)
{
    AUTO(call) bare = call_copy(call);
    if (call_has(bare, EFFECT_ENQUEUE) && api_find_meaning(bare->id, MEANS_WAIT_LIST) != API_NONE)
        call_set_wait_list(bare, (struct value){0});

    collect_objects(bare, objects, false);
    if (call->callback)
        g_hash_table_add(objects, GUINT_TO_POINTER(call->callback));
}

/* Its pointers may lie anywhere, so it needs all memory that there is. */
static void collect_reach(const struct model *model, const struct call *launch, GHashTable *objects)
{
    FOR_EACH (object, model->trace->objects) {
        if (object->kind == OBJECT_SVM && model_is_live(model, object->id, launch->began))
            g_hash_table_add(objects, GUINT_TO_POINTER(object->id));
    }
}

static void collect_pointed(const struct region_set *regions, const struct call *call,
                            GHashTable *objects)
{
    SCOPED(id_list) pointed = region_set_pointed_to(regions, call);
    FOR_EACH (id, pointed)
        g_hash_table_add(objects, GUINT_TO_POINTER(*id));
}

/* Later memory may have the address of memory that was freed. */
static void mark_frees(const struct trace *trace, GHashTable *objects, bool *needed)
{
    bool is_before_last = false;
    for (size_t i = trace->calls.count; i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        needed[i] |= is_before_last && call_has(call, EFFECT_FREE) &&
                     set_has(objects, call_value(call, MEANS_MEMORY)->object);
        is_before_last |= needed[i];
    }
}

void trace_mark_needed_calls(const struct trace *trace, bool *needed)
{
    AUTO(model) model = NULL;
    bool has_one_space = api_models[trace_api(trace)]->has_one_address_space;
    SCOPED(region_set) regions = region_set_of(trace);
    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    for (size_t i = trace->calls.count; i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        if (needed[i] && call_has(call, EFFECT_LAUNCH)) {
            model = model ?: model_new(trace);
            mark_setters(model, call, needed);
            if (has_one_space)
                collect_reach(model, call, objects);
        }

        needed[i] |= prepares_any(call, objects) || mentions_any(call, objects, true);
        if (needed[i])
            collect_needs(call, objects);
        if (needed[i] && !has_one_space)
            collect_pointed(&regions, call, objects);
    }
    if (has_one_space)
        mark_frees(trace, objects, needed);
}

bool *trace_needed_calls(const struct trace *trace, uint64_t number)
{
    bool *needed = g_new0(bool, trace->calls.count + 1);
    if (trace_call(trace, number)) {
        needed[trace_call_index(trace, number)] = true;
        trace_mark_needed_calls(trace, needed);
    }
    return needed;
}

/* False where that leaves a call which only waits with nothing to wait for. */
static bool drop_from_wait_list(struct call *call, GHashTable *lost)
{
    if (api_find_meaning(call->id, MEANS_WAIT_LIST) == API_NONE)
        return true;

    struct value left = {0};
    FOR_EACH (event, call_value(call, MEANS_WAIT_LIST)->list) {
        if (!set_has(lost, event->object))
            value_append(&left, value_copy(event));
    }
    call_set_wait_list(call, left);

    bool only_waits = api_find_meaning(call->id, MEANS_NEW_EVENT) == API_NONE;
    return left.list.count > 0 || !only_waits;
}

struct trace *trace_with_calls(const struct trace *trace, const bool *keep)
{
    struct trace *copy = trace_copy(trace);
    g_autofree bool *kept = g_new0(bool, trace->calls.count + 1);
    g_autoptr(GHashTable) lost = g_hash_table_new(NULL, NULL);

    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        kept[i] = keep[i] && !set_has(lost, call->callback);
        if (kept[i] && mentions_any(call, lost, false)) {
            struct call *edited = trace_edit_call(copy, i);
            kept[i] = drop_from_wait_list(edited, lost) && !mentions_any(edited, lost, false);
        }
        /* What a query gives, a platform or a device, is there without it. */
        if (!kept[i] && !call_has(call, EFFECT_QUERY))
            collect_objects(call, lost, true);
    }

    trace_keep_calls(copy, kept);
    trace_drop_unused(copy);
    return copy;
}

size_t trace_maker_index(const struct trace *trace, uint32_t object)
{
    size_t index = 0;
    while (index < trace->calls.count && !call_makes(trace->calls.items[index], object))
        index++;
    return index;
}

bool trace_uses(const struct trace *trace, uint32_t object)
{
    FOR_EACH (call, trace->calls) {
        if (call_uses(*call, object))
            return true;
    }
    return false;
}
