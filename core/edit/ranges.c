#include "core/edit/ranges.h"

#include "core/edit/changes.h"

bool launch_get_range(const struct call *launch, struct range *range)
{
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
