#include "core/edit/ranges.h"

#include "core/edit/changes.h"

static bool get_groups(const struct call *launch, struct range *range)
{
    *range = (struct range){0};
    for (size_t i = 0; i < MAX_DIMENSIONS; i++) {
        uint64_t groups = value_item(call_value(launch, MEANS_GROUP_COUNT), i)->number;
        range->local[i] = value_item(call_value(launch, MEANS_GROUP), i)->number;
        if (__builtin_mul_overflow(groups, range->local[i], &range->global[i]) || !range->global[i])
            return false;
    }
    return true;
}

bool launch_get_range(const struct call *launch, struct range *range)
{
    if (api_find_meaning(launch->id, MEANS_GROUP_COUNT) != API_NONE)
        return get_groups(launch, range);

    uint64_t dimensions = call_value(launch, MEANS_DIMENSIONS)->number;
    const struct value *global = call_value(launch, MEANS_RANGE);
    const struct value *local = call_value(launch, MEANS_GROUP);
    if (dimensions == 0 || dimensions > MAX_DIMENSIONS || global->list.count != dimensions ||
        (local->kind != VALUE_NULL && local->list.count != dimensions))
        return false;

    for (size_t i = 0; i < MAX_DIMENSIONS; i++) {
        range->offset[i] = value_item(call_value(launch, MEANS_RANGE_OFFSET), i)->number;
        range->global[i] = value_item(global, i)->number;
        range->local[i] = value_item(local, i)->number;
    }
    return true;
}

bool launch_set_range(struct call *launch, const struct range *range)
{
    return call_edits(launch)->set_range(launch, range);
}

bool launch_set_work_item(struct call *launch, const uint64_t *id)
{
    struct range range;
    if (!launch_get_range(launch, &range))
        return false;

    for (size_t i = 0; i < MAX_DIMENSIONS; i++) {
        range.offset[i] = id[i];
        range.global[i] = 1;
        range.local[i] = MIN(range.local[i], 1);
    }
    return launch_set_range(launch, &range);
}

bool launch_keep_first_items(struct call *launch, uint64_t side)
{
    struct range range;
    if (!launch_get_range(launch, &range))
        return false;

    for (size_t i = 0; i < MAX_DIMENSIONS; i++) {
        range.local[i] = MIN(range.local[i], side);
        range.global[i] = range.local[i] ?: MIN(range.global[i], side);
    }
    return launch_set_range(launch, &range);
}

bool launch_set_group_of_one(struct call *launch)
{
    struct range range;
    if (!launch_get_range(launch, &range))
        return false;

    bool changes = range.local[0] == 0;
    for (size_t i = 0; i < MAX_DIMENSIONS; i++) {
        changes |= range.local[i] > 1;
        range.local[i] = 1;
    }
    return changes && launch_set_range(launch, &range);
}

bool launch_can_split(const struct launch *launch)
{
    struct range range;
    if (!launch_get_range(launch->call, &range))
        return false;

    for (int i = 0; i < MIN(launch->dimensions, MAX_DIMENSIONS); i++) {
        if (range.global[i] == 0 || range.global[i] % MAX(range.local[i], 1) != 0)
            return false;
        range.offset[i]++;
    }

    AUTO(call) moved = call_copy(launch->call);
    return launch_set_range(moved, &range);
}

void trace_keep_range_ids(struct trace *trace, const struct launch *launch, uint32_t program)
{
    g_autofree char *prelude = call_edits(launch->call)->whole_range_prelude(launch);
    trace_add_prelude(trace, program, prelude);
}

void trace_set_range(struct trace *trace, const struct launch *launch, const struct range *range)
{
    launch_set_range(trace_edit_call(trace, trace_call_index(trace, launch->call->began)), range);
}

struct range launch_group_around(const struct launch *launch, const uint64_t *work_item)
{
    struct range group = {0};
    for (int i = 0; i < MIN(launch->dimensions, MAX_DIMENSIONS); i++) {
        group.local[i] = launch->local[i];
        group.global[i] = MAX(launch->local[i], 1);
        group.offset[i] = work_item[i] - (work_item[i] - launch->offset[i]) % group.global[i];
    }
    return group;
}

static uint64_t count_items(const struct range *range, int dimensions)
{
    uint64_t count = 1;
    for (int i = 0; i < dimensions; i++)
        count *= range->global[i];
    return count;
}

bool range_halve(struct range *range, int dimensions, uint64_t most_items, range_test *faults,
                 void *context)
{
    for (int i = dimensions; i-- > 0;) {
        uint64_t side = MAX(range->local[i], 1);
        while (range->global[i] / side > 1 && count_items(range, dimensions) > most_items) {
            struct range half = *range;
            half.global[i] = range->global[i] / side / 2 * side;

            if (!faults(context, &half)) {
                half.offset[i] += half.global[i];
                half.global[i] = range->global[i] - half.global[i];
            }
            *range = half;
        }
    }
    return faults(context, range);
}
