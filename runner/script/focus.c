#include "runner/script/focus.h"

/* Objects that one call mentions are joined into a group. */
struct groups {
    const struct trace *trace;
    size_t *parents; /* by the object's index, from 1 */
    size_t current;  /* the group of the call that is being visited, or 0 */
};

static size_t group_of(const struct groups *groups, size_t member)
{
    while (groups->parents[member] != member)
        member = groups->parents[member] = groups->parents[groups->parents[member]];
    return member;
}

static void join(const struct mention *mention, void *context)
{
    struct groups *groups = context;
    const struct object *object = trace_object(groups->trace, mention->object);
    if (!object || object->kind == OBJECT_PLATFORM || object->kind == OBJECT_DEVICE)
        return;

    size_t group = group_of(groups, object - groups->trace->objects.items + 1);
    if (groups->current)
        groups->parents[groups->current] = group;
    groups->current = group;
}

static size_t visit(struct groups *groups, const struct call *call)
{
    groups->current = 0;
    join(&(struct mention){.object = call->callback}, groups);
    call_visit_objects(call, join, groups);
    return groups->current;
}

static size_t count_contexts(const struct trace *trace)
{
    size_t count = 0;
    FOR_EACH (object, trace->objects)
        count += object->kind == OBJECT_CONTEXT;
    return count;
}

bool *focus_calls(const struct trace *trace, uint64_t call_number)
{
    const struct call *focus = trace_call(trace, call_number);
    if (!focus || count_contexts(trace) < 2)
        return NULL;

    g_autofree size_t *parents = g_new(size_t, trace->objects.count + 1);
    for (size_t i = 0; i <= trace->objects.count; i++)
        parents[i] = i;

    struct groups groups = {.trace = trace, .parents = parents};
    FOR_EACH (call, trace->calls)
        visit(&groups, *call);

    size_t wanted = visit(&groups, focus);
    bool *belongs = g_new(bool, trace->calls.count);
    for (size_t i = 0; i < trace->calls.count; i++) {
        size_t group = visit(&groups, trace->calls.items[i]);
        belongs[i] = !wanted || !group || group == wanted;
    }
    return belongs;
}
