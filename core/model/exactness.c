#include "core/model/exactness.h"

enum {
    LOST = 1 << DATA_INEXACT | 1 << DATA_MISSING
};

struct state {
    unsigned flaws;   /* a bit for each enum exactness that has gone into it */
    uint32_t adopter; /* of the host's memory: the object that uses it in place by now */
};

struct exactness_flow {
    const struct model *model;
    struct state *states; /* for no object, and then in the trace's order */
    struct id_list svm;
};

struct exactness_flow *exactness_flow_new(const struct model *model)
{
    struct exactness_flow *flow = g_new0(struct exactness_flow, 1);
    flow->model = model;
    flow->states = g_new0(struct state, model->object_count + 1);
    return flow;
}

void exactness_flow_free(struct exactness_flow *flow)
{
    g_free(flow->states);
    g_free(flow->svm.items);
    g_free(flow);
}

static struct state *state_of(struct exactness_flow *flow, uint32_t object)
{
    const struct object_facts *facts = model_find_object(flow->model, object);
    return &flow->states[facts ? facts - flow->model->objects + 1 : 0];
}

static uint32_t whole_of(struct exactness_flow *flow, uint32_t object)
{
    return state_of(flow, object)->adopter ?: model_object(flow->model, object)->whole;
}

static unsigned flaws_of(struct exactness_flow *flow, uint32_t object)
{
    return state_of(flow, whole_of(flow, object))->flaws;
}

/* Of the bytes that the call itself holds. */
static unsigned own_flaws(const struct call *call)
{
    unsigned flaws = 0;
    for (int i = 0; i < call_api(call)->parameter_count; i++)
        flaws |= 1u << call->arguments[i].exactness;
    return flaws;
}

/* ---- Launches */

static void add_once(struct id_list *list, uint32_t id)
{
    FOR_EACH (known, *list) {
        if (*known == id)
            return;
    }
    *list_add(list) = id;
}

/* One SVM region may hold pointers into any other. */
static struct id_list memory_of_launch(struct exactness_flow *flow, const struct call *launch)
{
    struct id_list memory = {0};
    bool uses_svm = false;
    SCOPED(access_list) accesses = model_accesses(flow->model, launch);
    FOR_EACH (access, accesses) {
        if (trace_object_kind(flow->model->trace, access->object) == OBJECT_SVM)
            uses_svm = true;
        else
            add_once(&memory, whole_of(flow, access->object));
    }

    for (size_t i = 0; uses_svm && i < flow->svm.count; i++)
        *list_add(&memory) = flow->svm.items[i];
    return memory;
}

static unsigned flaws_of_launch(struct exactness_flow *flow, const struct call *call)
{
    unsigned flaws = 0;
    SCOPED(launch) launch = {0};
    model_launch(flow->model, call, &launch);
    FOR_EACH (argument, launch.arguments)
        flaws |= 1u << argument->value->exactness;

    struct id_list memory = memory_of_launch(flow, call);
    FOR_EACH (object, memory)
        flaws |= flaws_of(flow, *object);
    g_free(memory.items);
    return flaws;
}

static void add_launch(struct exactness_flow *flow, const struct call *launch)
{
    unsigned flaws = flaws_of_launch(flow, launch);
    struct id_list memory = memory_of_launch(flow, launch);
    FOR_EACH (object, memory) {
        if (!model_object(flow->model, *object)->is_read_only)
            state_of(flow, *object)->flaws |= flaws;
    }
    g_free(memory.items);
}

/* ---- Memory and transfers */

static void make_memory(struct exactness_flow *flow, const struct call *maker)
{
    uint32_t id = maker->result.object;
    const struct object_facts *made = model_object(flow->model, id);
    if (!id || made->whole != id)
        return;

    bool has_lost_packets = made->form == FORM_PIPE && maker->restores;
    state_of(flow, id)->flaws = has_lost_packets ? 1u << DATA_MISSING : own_flaws(maker);
    if (made->form == FORM_REGION)
        *list_add(&flow->svm) = id;
    else if (made->host)
        state_of(flow, made->host->object)->adopter = id;
}

static void forget_freed(struct exactness_flow *flow, const struct call *call)
{
    for (size_t i = flow->svm.count; i-- > 0;) {
        if (model_object(flow->model, flow->svm.items[i])->end == call)
            list_remove(&flow->svm, i);
    }
}

static void add_transfer(struct exactness_flow *flow, const struct call *call)
{
    const struct value *from = call_value(call, MEANS_FROM);
    const struct value *to = call_value(call, MEANS_TO);
    uint32_t whole = whole_of(flow, to->object);
    if (!whole)
        return;

    unsigned flaws = own_flaws(call);
    if (from->kind == VALUE_OBJECT || from->is_fed ||
        trace_object_kind(flow->model->trace, from->object) == OBJECT_SVM)
        flaws |= flaws_of(flow, from->object);
    if (to->is_fed)
        flaws |= flaws_of(flow, whole);

    const struct object_facts *target = model_object(flow->model, whole);
    uint64_t size = call_has(call, EFFECT_HOST) ? to->size : call_value(call, MEANS_SIZE)->number;
    if (target->form == FORM_IMAGE)
        size = MAX(size, from->size);

    struct state *state = state_of(flow, whole);
    state->flaws = size >= target->size ? flaws : state->flaws | flaws;
}

void exactness_flow_add(struct exactness_flow *flow, const struct call *call)
{
    if (call->status != 0)
        return;

    if (call_has(call, EFFECT_CREATE))
        make_memory(flow, call);
    else if (call_has(call, EFFECT_FREE))
        forget_freed(flow, call);
    else if (call_has(call, EFFECT_LAUNCH))
        add_launch(flow, call);
    else
        add_transfer(flow, call);
}

/* ---- Answers */

struct id_list exactness_flow_lost_inputs(struct exactness_flow *flow, const struct call *launch)
{
    struct id_list memory = memory_of_launch(flow, launch);
    for (size_t i = memory.count; i-- > 0;) {
        if (!(flaws_of(flow, memory.items[i]) & LOST))
            list_remove(&memory, i);
    }
    return memory;
}

static enum exactness worst_of(unsigned flaws)
{
    enum exactness worst = DATA_MISSING;
    while (worst > DATA_EXACT && !(flaws & 1u << worst))
        worst--;
    return worst;
}

enum exactness launch_input_exactness(const struct trace *trace, uint64_t first, uint64_t last)
{
    AUTO(model) model = model_new(trace);
    AUTO(exactness_flow) flow = exactness_flow_new(model);
    unsigned flaws = 0;
    for (size_t i = 0; i < trace->calls.count && trace->calls.items[i]->began <= last; i++) {
        const struct call *call = trace->calls.items[i];
        if (call->began >= first && call_has(call, EFFECT_LAUNCH))
            flaws |= flaws_of_launch(flow, call);
        exactness_flow_add(flow, call);
    }
    return worst_of(flaws);
}

enum exactness call_exactness(const struct call *call)
{
    return worst_of(own_flaws(call));
}
