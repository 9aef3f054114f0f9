#include "core/model/order.h"

#include "core/model/objects.h"

#define NEVER UINT64_MAX

bool model_is_in_order(const struct model *model, uint32_t queue, uint64_t number)
{
    return !history_at(&model_object(model, queue)->disorder, number);
}

bool model_waits_for_queue(const struct model *model, const struct call *call)
{
    uint32_t queue = call_value(call, MEANS_QUEUE)->object;
    if (!queue || !call_has(call, EFFECT_ENQUEUE | EFFECT_WAIT))
        return false;
    if (call_has(call, EFFECT_WAIT) || model_is_in_order(model, queue, call->began))
        return true;
    return call_has(call, EFFECT_MARK) && call_value(call, MEANS_WAIT_LIST)->list.count == 0;
}

/* ---- Following waits, from the last call to the first */

/* The soonest tick at which something that waits for a call is known to be over. */
struct wait {
    uint64_t tick;
    const struct call *waiter;
};

struct awaited {
    struct wait all;      /* for an event, or for all earlier commands of a queue */
    struct wait barriers; /* for the earlier barriers of a queue */
};

struct walk {
    const struct model *model;
    struct awaited *objects; /* in the trace's order */
    struct wait *everything; /* for all earlier commands of all queues */
};

static struct awaited *awaited(const struct walk *walk, uint32_t id)
{
    const struct object_facts *facts = model_find_object(walk->model, id);
    return facts ? &walk->objects[facts - walk->model->objects] : NULL;
}

static void keep_sooner(struct wait *kept, struct wait other)
{
    if (other.waiter && (!kept->waiter || other.tick < kept->tick))
        *kept = other;
}

static void await_object(const struct walk *walk, uint32_t id, struct wait wait)
{
    struct awaited *object = awaited(walk, id);
    if (object)
        keep_sooner(&object->all, wait);
}

static void take_waits_for(const struct walk *walk, const struct call *call, struct wait *wait)
{
    bool makes_event = call_api(call)->result_kind == OBJECT_EVENT;
    const struct value *made = makes_event ? &call->result : call_value(call, MEANS_NEW_EVENT);
    const struct awaited *event = awaited(walk, made->object);
    if (event)
        keep_sooner(wait, event->all);

    uint32_t id = call_value(call, MEANS_QUEUE)->object;
    const struct awaited *queue = call_has(call, EFFECT_ENQUEUE) ? awaited(walk, id) : NULL;
    if (queue)
        keep_sooner(wait, queue->all);
    if (queue)
        keep_sooner(wait, *walk->everything);
    if (queue &&
        (call_has(call, EFFECT_BARRIER) || model_is_in_order(walk->model, id, call->began)))
        keep_sooner(wait, queue->barriers);
}

static void pass_wait_on(const struct walk *walk, const struct call *call, struct wait wait)
{
    FOR_EACH (event, call_value(call, MEANS_WAIT_LIST)->list)
        await_object(walk, event->object, wait);
    if (call_has(call, EFFECT_WAIT))
        await_object(walk, call_value(call, MEANS_EVENT)->object, wait);

    if (call_has(call, EFFECT_WAIT) && call_api(call)->parameter_count == 0)
        keep_sooner(walk->everything, wait);

    struct awaited *queue = awaited(walk, call_value(call, MEANS_QUEUE)->object);
    if (queue)
        keep_sooner(model_waits_for_queue(walk->model, call) ? &queue->all : &queue->barriers,
                    wait);
}

/* `waits` has an item for each call. Those with a waiter are passed on to all that they wait for.
 */
static void follow_waits(const struct model *model, struct wait *waits)
{
    g_autofree struct awaited *objects = g_new0(struct awaited, model->object_count);
    struct walk walk = {model, objects, &(struct wait){0}};

    for (size_t i = model->trace->calls.count; i-- > 0;) {
        const struct call *call = model->trace->calls.items[i];
        if (call->status != 0 || !call_has(call, EFFECT_ENQUEUE | EFFECT_WAIT | EFFECT_CREATE))
            continue;

        take_waits_for(&walk, call, &waits[i]);
        if (waits[i].waiter && !call_has(call, EFFECT_CREATE))
            pass_wait_on(&walk, call, (struct wait){waits[i].tick, call});
    }
}

const struct call **model_waiters(const struct model *model, const bool *from)
{
    size_t count = model->trace->calls.count;
    g_autofree struct wait *waits = g_new0(struct wait, count);
    for (size_t i = 0; i < count; i++)
        waits[i].waiter = from[i] ? model->trace->calls.items[i] : NULL;
    follow_waits(model, waits);

    const struct call **waiters = g_new(const struct call *, count);
    for (size_t i = 0; i < count; i++)
        waiters[i] = waits[i].waiter;
    return waiters;
}

bool model_seen_complete(const struct model *model, const struct call *command, uint64_t number)
{
    size_t index = trace_call_index(model->trace, command->began);
    return index < model->trace->calls.count && model->calls[index].seen_complete < number;
}

bool model_happens_before(const struct model *model, const struct call *first,
                          const struct call *second)
{
    const struct trace *trace = model->trace;
    g_autofree bool *from = g_new0(bool, trace->calls.count + 1);
    from[trace_call_index(trace, second->began)] = true;
    g_autofree const struct call **waiters = model_waiters(model, from);

    /* It starts no sooner than the host signals the events that it depends on. */
    uint64_t start = second->began;
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        const struct call *signal = model_object(model, call->result.object)->signal;
        if (waiters[i] && call == first && first != second)
            return true;
        if (waiters[i] && signal && call != second)
            start = MAX(start, signal->began);
    }

    if (call_has(first, EFFECT_ENQUEUE))
        return model_seen_complete(model, first, start);
    return first->ended && first->ended < start;
}

/* ---- Events that the host signals */

bool model_is_unset_event(const struct model *model, uint32_t event, uint64_t number)
{
    const struct object_facts *facts = model_object(model, event);
    const struct call *maker = facts->maker;
    return maker && call_api(maker)->result_kind == OBJECT_EVENT && maker->began < number &&
           !(facts->signal && facts->signal->began < number);
}

bool model_has_unset_events(const struct model *model, uint64_t number)
{
    size_t before = trace_call_index(model->trace, number);
    return before > 0 && model->calls[before - 1].unset_events > 0;
}

/* ---- The index */

static void note_queue(struct model *model, const struct call *call)
{
    bool makes_queue = call_api(call)->result_kind == OBJECT_QUEUE;
    const struct value *named = makes_queue ? &call->result : call_value(call, MEANS_QUEUE);
    struct object_facts *queue = model_find_object(model, named->object);
    if (!queue)
        return;

    if (call_has(call, EFFECT_ENQUEUE | EFFECT_WAIT)) {
        queue->last_queued = call;
    } else if (call_has(call, EFFECT_CREATE | EFFECT_CONFIGURE)) {
        enum queue_order order = call_api_model(call)->queue_order(call);
        if (order != ORDER_UNCHANGED)
            history_add(&queue->disorder, call->began, order == ORDER_FREE ? call : NULL);
    }
}

static void note_user_event(struct model *model, const struct call *call, size_t *unset)
{
    if (call_api(call)->result_kind == OBJECT_EVENT)
        *unset += model_object(model, call->result.object)->maker == call;

    uint32_t event = call_has(call, EFFECT_SIGNAL) ? call_value(call, MEANS_EVENT)->object : 0;
    if (*unset && model_is_unset_event(model, event, call->began)) {
        model_find_object(model, event)->signal = call;
        --*unset;
    }
}

void model_index_order(struct model *model)
{
    size_t count = model->trace->calls.count;
    g_autofree struct wait *waits = g_new0(struct wait, count);
    size_t unset = 0;
    for (size_t i = 0; i < count; i++) {
        const struct call *call = model->trace->calls.items[i];
        if (call->status == 0) {
            note_queue(model, call);
            note_user_event(model, call, &unset);
        }
        if (call_succeeded(call) && call_blocks(call))
            waits[i] = (struct wait){call->ended, call};
        model->calls[i].unset_events = unset;
    }

    follow_waits(model, waits);
    for (size_t i = 0; i < count; i++)
        model->calls[i].seen_complete = waits[i].waiter ? waits[i].tick : NEVER;
}
