#include "core/model/objects.h"

const struct object_facts *model_object(const struct model *model, uint32_t id)
{
    static const struct object_facts unknown;
    return model_find_object(model, id) ?: &unknown;
}

const struct call *model_ended_by(const struct model *model, uint32_t id, uint64_t number)
{
    return history_at(&model_object(model, id)->ends, number);
}

bool model_is_live(const struct model *model, uint32_t id, uint64_t number)
{
    const struct call *maker = model_object(model, id)->maker;
    return maker && maker->began < number && !model_ended_by(model, id, number);
}

bool model_is_kept_alive(const struct model *model, uint32_t id, uint64_t number)
{
    const struct call *gone = model_object(model, id)->gone;
    return model_ended_by(model, id, number) && !(gone && gone->began < number);
}

bool model_is_root_device(const struct model *model, uint32_t id)
{
    const struct call *maker = model_object(model, id)->maker;
    return trace_object_kind(model->trace, id) == OBJECT_DEVICE &&
           !(maker && call_has(maker, EFFECT_CREATE));
}

/* ---- Beginnings */

static uint32_t find_parent(const struct model *model, const struct call *maker,
                            enum object_kind kind)
{
    if (kind == OBJECT_MAPPING)
        return call_value(maker, MEANS_MEMORY)->object;

    uint32_t first = call_api(maker)->parameter_count ? maker->arguments[0].object : 0;
    bool is_clone = kind == OBJECT_KERNEL && call_value(maker, MEANS_KERNEL)->object;
    return is_clone ? model_object(model, first)->parent : first;
}

static struct new_memory find_memory(const struct call *maker, enum object_kind kind)
{
    if (kind == OBJECT_MAPPING) {
        return (struct new_memory){
            .form = FORM_REGION,
            .parent = call_value(maker, MEANS_MEMORY)->object,
            .offset = call_value(maker, MEANS_OFFSET)->number,
        };
    }

    bool is_memory = kind == OBJECT_MEM || kind == OBJECT_SVM;
    if (is_memory && call_api(maker)->result_kind == kind)
        return call_api_model(maker)->new_memory(maker);
    return (struct new_memory){0};
}

static void note_memory(const struct model *model, struct object_facts *facts,
                        const struct new_memory *memory)
{
    facts->form = memory->form;
    facts->size = memory->size ?: facts->size;
    facts->host = memory->host;
    facts->is_read_only = memory->is_read_only;

    const struct object_facts *parent = model_object(model, memory->parent);
    if (parent->whole) {
        facts->parent = memory->parent;
        facts->whole = parent->whole;
        facts->offset = parent->offset + memory->offset;
        facts->is_read_only |= parent->is_read_only;
    }
}

/* Nothing releases these, so they would hold their parent for ever. */
static bool is_dependant(enum object_kind kind)
{
    return kind != OBJECT_MAPPING && kind != OBJECT_CALLBACK;
}

static void note_made(struct model *model, const struct call *maker, uint32_t id)
{
    struct object_facts *facts = model_find_object(model, id);
    if (!facts || facts->maker)
        return;

    enum object_kind kind = trace_object_kind(model->trace, id);
    struct new_memory memory = find_memory(maker, kind);
    facts->maker = maker;
    facts->references = call_has(maker, EFFECT_QUERY) ? 0 : 1;
    facts->parent = find_parent(model, maker, kind);
    if (memory.form != FORM_NONE)
        note_memory(model, facts, &memory);

    struct object_facts *parent = model_find_object(model, facts->parent);
    if (parent && is_dependant(kind))
        parent->dependants++;
    if (parent && kind != OBJECT_CONTEXT)
        facts->context = parent->context;
}

/* ---- Endings */

static void note_end(struct model *model, struct object_facts *facts, const struct call *call)
{
    facts->references = 0;
    facts->end = call;
    history_add(&facts->ends, call->began, call);

    while (facts && facts->end && !facts->gone && facts->dependants == 0) {
        facts->gone = call;
        bool held_parent = is_dependant(model->trace->objects.items[facts - model->objects].kind);
        facts = held_parent ? model_find_object(model, facts->parent) : NULL;
        if (facts)
            facts->dependants--;
    }
}

static void count_references(struct model *model, const struct call *call)
{
    struct object_facts *facts = model_find_object(model, call->arguments[0].object);
    if (!facts || facts->gone || !(facts->references || facts->end))
        return;

    uint64_t times = 1 + call->repeats;
    if (call_has(call, EFFECT_RETAIN)) {
        facts->references += times;
        if (g_steal_pointer(&facts->end))
            history_add(&facts->ends, call->began, NULL);
    } else if (facts->references > times) {
        facts->references -= times;
    } else if (!facts->end) {
        note_end(model, facts, call);
    }
}

static void note_freed(struct model *model, const struct call *call, const struct value *memory)
{
    struct object_facts *facts = model_find_object(model, memory->object);
    if (facts && facts->references)
        note_end(model, facts, call);
    FOR_EACH (item, memory->list)
        note_freed(model, call, item);
}

/* A free with a callback leaves the work to that. */
static bool frees(const struct call *call)
{
    int callback = api_find_role(call->id, ROLE_CALLBACK);
    return call_has(call, EFFECT_FREE) &&
           (callback == API_NONE || !call->arguments[callback].object);
}

/* ---- All calls */

struct visit {
    struct model *model;
    const struct call *call;
};

static void note_mention(const struct mention *mention, void *context)
{
    const struct visit *visit = context;
    struct object_facts *facts = model_find_object(visit->model, mention->object);
    if (mention->made)
        note_made(visit->model, visit->call, mention->object);
    else if (facts && facts->end && !facts->stale_use)
        facts->stale_use = visit->call;
}

static void note_call(struct model *model, const struct call *call)
{
    call_visit_objects(call, note_mention, &(struct visit){model, call});

    if (call_has(call, EFFECT_BUILD)) {
        uint32_t built = call->result.object ?: call_value(call, MEANS_PROGRAM)->object;
        struct object_facts *program = model_find_object(model, built);
        if (program)
            program->build = call;
    }

    if (call->status == 0 && call_has(call, EFFECT_RETAIN | EFFECT_RELEASE))
        count_references(model, call);
    else if (call->status == 0 && frees(call))
        note_freed(model, call, call_value(call, MEANS_MEMORY));
}

void model_index_objects(struct model *model)
{
    struct object_facts *facts = model->objects;
    FOR_EACH (object, model->trace->objects) {
        enum object_kind kind = object->kind;
        bool is_region = kind == OBJECT_HOST || kind == OBJECT_MAPPING || kind == OBJECT_SVM;
        facts->context = kind == OBJECT_CONTEXT ? object->id : 0;
        facts->form = is_region ? FORM_REGION : FORM_NONE;
        facts->whole = is_region || kind == OBJECT_MEM ? object->id : 0;
        facts->size = object->size;
        facts++;
    }

    FOR_EACH (call, model->trace->calls)
        note_call(model, *call);
}
