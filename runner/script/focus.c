#include "runner/script/focus.h"

#include "core/edit/calls.h"
#include "core/edit/changes.h"
#include "core/edit/ranges.h"
#include "core/model/model.h"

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

/* ---- A part of a launch */

bool focus_range(const struct launch *launch, const struct launch_part *part, struct range *range)
{
    struct range box = {{part->x, part->y, part->z}, {part->width, part->height, part->depth}, {0}};
    bool is_within = part->width > 0 && launch_can_split(launch);
    for (int i = 0; i < MAX_DIMENSIONS; i++) {
        range->offset[i] = launch->offset[i];
        range->global[i] = launch->global[i];
        range->local[i] = box.local[i] = launch->local[i];

        uint64_t side = MAX(launch->local[i], 1);
        uint64_t start = box.offset[i] - launch->offset[i];
        is_within &= i >= launch->dimensions ||
                     (start < launch->global[i] && box.global[i] <= launch->global[i] - start &&
                      start % side == 0 && box.global[i] % side == 0);
    }

    if (is_within)
        *range = box;
    return is_within;
}

static void shorten_buffers(struct trace *trace, uint64_t limit)
{
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        if (call_makes_buffer(call) && call_value(call, MEANS_SIZE)->number > limit &&
            trace_object(trace, call->result.object))
            trace_resize_buffer(trace, i, limit);
    }
}

void focus_part(struct trace *trace, const struct launch_part *part)
{
    size_t end = part->width ? trace->calls.count : 0;
    while (end > 0 && !call_has(trace->calls.items[end - 1], EFFECT_LAUNCH))
        end--;
    if (end == 0)
        return;

    AUTO(trace) whole = trace_copy(trace);
    AUTO(model) model = model_new(whole);
    SCOPED(launch) launch = {0};
    struct range range;
    if (model_launch(model, whole->calls.items[end - 1], &launch) &&
        focus_range(&launch, part, &range)) {
        trace_keep_range_ids(trace, &launch, launch.program);
        launch_set_range(trace_edit_call(trace, end - 1), &range);
    }
    if (part->buffer_limit)
        shorten_buffers(trace, part->buffer_limit);
}
