#include "diagnosis/checker/launch_parts.h"

#include "core/edit/ranges.h"
#include "source/clang/reader.h"

enum {
    CHOSEN_GROUP_ITEMS = 128,
    CHOSEN_GROUP_SIDE = 16, /* in more than one dimension */
    LEAST_PART_ITEMS = 64,
};

static uint64_t multiply(const uint64_t *sizes, int dimensions)
{
    uint64_t product = 1;
    for (int i = 0; i < MIN(dimensions, MAX_DIMENSIONS); i++) {
        if (!g_uint64_checked_mul(&product, product, MAX(sizes[i], 1)))
            return UINT64_MAX;
    }
    return product;
}

uint64_t launch_count_items(const struct launch *launch)
{
    return multiply(launch->global, launch->dimensions);
}

static uint64_t largest_divisor(uint64_t number, uint64_t most)
{
    while (most > 1 && number % most != 0)
        most--;
    return MAX(most, 1);
}

/* Left to itself the checker makes each work-item a group, so that two groups would be too few. */
static void choose_groups(struct call *call, int dimensions)
{
    struct range range;
    if (!launch_get_range(call, &range) || range.local[0] != 0)
        return;

    uint64_t left = CHOSEN_GROUP_ITEMS;
    for (int i = 0; i < dimensions; i++) {
        uint64_t most = i + 1 < dimensions ? MIN(left, CHOSEN_GROUP_SIDE) : left;
        range.local[i] = largest_divisor(range.global[i], most);
        left /= range.local[i];
    }
    launch_set_range(call, &range);
}

/* Tokens tell only what the whole source uses, which is too much where the group is left open. */
static unsigned uses_of(const struct trace *trace, uint64_t number, struct source_target *target)
{
    const struct call *call = trace_call(trace, number);
    uint32_t kernel = call_value(call, MEANS_KERNEL)->object;
    AUTO(model) model = model_new(trace);
    AUTO(source_reader) by_tokens = source_reader_new(model);
    unsigned uses = kernel_uses(by_tokens, kernel);
    if (uses == 0 || call_value(call, MEANS_GROUP)->kind != VALUE_NULL)
        return uses;

    AUTO(source_reader) compiling = compiling_reader_new(model, target);
    return kernel_uses(compiling, kernel);
}

struct launch_parts launch_parts_of(const struct trace *alone, uint64_t number,
                                    struct source_target *target)
{
    struct launch_parts parts = {.whole = trace_copy(alone)};
    unsigned uses = uses_of(alone, number, target);
    struct call *call = trace_edit_call(parts.whole, trace_call_index(alone, number));
    if (uses == 0)
        choose_groups(call, (int)call_value(call, MEANS_DIMENSIONS)->number);

    const struct launch *launch = &parts.launch;
    parts.model = model_new(parts.whole);
    model_launch(parts.model, call, &parts.launch);
    parts.items = launch_count_items(launch);
    parts.group_items = multiply(launch->local, launch->dimensions);
    parts.can_cut =
        !(uses & USES_LINEAR_IDS) && launch_can_split(launch) &&
        model_made_with(parts.model, launch->program, MEANS_SOURCES)->kind != VALUE_NULL;
    return parts;
}

void launch_parts_clear(struct launch_parts *parts)
{
    launch_clear(&parts->launch);
    model_free(parts->model);
    trace_free(parts->whole);
}

/* From the group `first`, at least `wanted` groups, as far as there are any. */
static struct launch_part box_of_groups(const struct launch_parts *parts, const uint64_t *first,
                                        uint64_t wanted)
{
    const struct launch *launch = &parts->launch;
    if (!parts->can_cut)
        return (struct launch_part){0};

    uint64_t start[MAX_DIMENSIONS] = {0};
    uint64_t size[MAX_DIMENSIONS] = {1, 1, 1};
    for (int i = 0; i < MIN(launch->dimensions, MAX_DIMENSIONS); i++) {
        uint64_t side = MAX(launch->local[i], 1);
        uint64_t taken = CLAMP(launch->global[i] / side - first[i], 1, wanted);
        start[i] = launch->offset[i] + first[i] * side;
        size[i] = taken * side;
        wanted = (wanted + taken - 1) / taken;
    }
    return (struct launch_part){false, start[0], start[1], start[2], size[0], size[1], size[2], 0};
}

static uint64_t some_groups(const struct launch_parts *parts)
{
    return MAX(LEAST_PART_ITEMS / parts->group_items, 2);
}

struct launch_part part_at_start(const struct launch_parts *parts)
{
    return box_of_groups(parts, (const uint64_t[MAX_DIMENSIONS]){0}, some_groups(parts));
}

struct launch_part part_in_middle(const struct launch_parts *parts)
{
    uint64_t first[MAX_DIMENSIONS];
    for (int i = 0; i < MAX_DIMENSIONS; i++)
        first[i] = (MAX(parts->launch.global[i], 1) - 1) / MAX(parts->launch.local[i], 1) / 2;
    return box_of_groups(parts, first, some_groups(parts));
}

struct launch_part part_with_item(const struct launch_parts *parts, const uint64_t *id)
{
    uint64_t first[MAX_DIMENSIONS];
    for (int i = 0; i < MAX_DIMENSIONS; i++)
        first[i] = (id[i] - parts->launch.offset[i]) / MAX(parts->launch.local[i], 1);
    return box_of_groups(parts, first, 1);
}
