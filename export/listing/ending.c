#include "export/listing/ending.h"

#include "api/opencl/table/calls.h"

struct leftovers {
    GHashTable *objects;  /* unset user events, and queues with work that nobody has waited for */
    GHashTable *retained; /* an object's references beyond its first */
    uint64_t clock;
    bool exits;
};

/* C++ wrappers retain and release at every copy, so only the last release ends an object. */
static void count_references(struct leftovers *left, const struct call *call)
{
    gpointer object = GUINT_TO_POINTER(call->arguments[0].object);
    size_t extra = GPOINTER_TO_SIZE(g_hash_table_lookup(left->retained, object));
    size_t times = 1 + call->repeats;

    if (call_has(call, EFFECT_RETAIN))
        g_hash_table_insert(left->retained, object, GSIZE_TO_POINTER(extra + times));
    else if (times <= extra)
        g_hash_table_insert(left->retained, object, GSIZE_TO_POINTER(extra - times));
    else
        g_hash_table_remove(left->objects, object);
}

static void note_call(struct leftovers *left, const struct call *call)
{
    left->clock = MAX(left->clock, MAX(call->began, call->ended));
    left->exits |= call->id == CALL_hostExit;
    if (call_has(call, EFFECT_RETAIN | EFFECT_RELEASE) && call->status == 0)
        count_references(left, call);

    gpointer queue = GUINT_TO_POINTER(call_value(call, MEANS_QUEUE)->object);
    if (call_blocks(call))
        g_hash_table_remove(left->objects, queue);
    else if (call_has(call, EFFECT_ENQUEUE) && call->status == 0)
        g_hash_table_add(left->objects, queue);

    if (call->id == CALL_clCreateUserEvent)
        g_hash_table_add(left->objects, GUINT_TO_POINTER(call->result.object));
    else if (call->id == CALL_clSetUserEventStatus)
        g_hash_table_remove(left->objects, GUINT_TO_POINTER(call->arguments[0].object));
}

/* One call for each left object of that kind, which is its first argument; any other is 0. */
static void add_calls(struct trace *trace, struct leftovers *left, enum object_kind kind,
                      call_id id)
{
    FOR_EACH (object, trace->objects) {
        if (object->kind != kind ||
            !g_hash_table_contains(left->objects, GUINT_TO_POINTER(object->id)))
            continue;

        struct call *call = call_new(id);
        call->thread = trace->calls.items[0]->thread;
        call->began = ++left->clock;
        call->ended = ++left->clock;
        call->arguments[0] = value_object(object->id);
        trace_add_call(trace, call);
    }
}

void trace_add_ending(struct trace *trace, bool is_to_hang)
{
    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) retained = g_hash_table_new(NULL, NULL);
    struct leftovers left = {.objects = objects, .retained = retained};
    FOR_EACH (call, trace->calls)
        note_call(&left, *call);
    if (left.exits)
        return;

    if (!is_to_hang)
        add_calls(trace, &left, OBJECT_EVENT, CALL_clSetUserEventStatus);
    add_calls(trace, &left, OBJECT_QUEUE, CALL_clFinish);
}
