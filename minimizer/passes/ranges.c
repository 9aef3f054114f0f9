/* Fewer work-items, down to the one that faults or its group. */
#include "core/edit/ranges.h"
#include "minimizer/passes/pass.h"

/* With ones where the driver chooses, and beyond the dimensions. */
static struct range range_of(const struct call *call)
{
    struct range range = {0};
    launch_get_range(call, &range);
    for (size_t i = 0; i < MAX_DIMENSIONS; i++) {
        range.global[i] = MAX(range.global[i], 1);
        range.local[i] = MAX(range.local[i], 1);
    }
    return range;
}

static bool is_narrower(const struct range *range, const struct range *whole)
{
    bool is_smaller = false;
    for (size_t i = 0; i < MAX_DIMENSIONS; i++) {
        if (range->global[i] == 0 || range->global[i] > whole->global[i])
            return false;
        is_smaller |= range->global[i] < whole->global[i];
    }
    return is_smaller;
}

static struct trace *propose_range(const struct subject *subject, struct range range)
{
    struct range whole = range_of(subject->call);
    if (!is_narrower(&range, &whole) ||
        !IS_NEW(subject, subject->call->began, hash_bytes(&range, sizeof range)))
        return NULL;

    if (call_value(subject->call, MEANS_GROUP)->kind == VALUE_NULL)
        memset(range.local, 0, sizeof range.local);

    struct call *launch = NULL;
    AUTO(trace) candidate = copy_for_call(subject, &launch);
    return launch_set_range(launch, &range) ? g_steal_pointer(&candidate) : NULL;
}

/* One group, of at most `side` work-items each way, around the work-item `id`. */
static struct range group_around(struct range range, const uint64_t *id, uint64_t side)
{
    for (size_t i = 0; i < MAX_DIMENSIONS; i++) {
        range.global[i] = range.local[i] = MIN(range.local[i], side);
        range.offset[i] = id[i] - (id[i] - range.offset[i]) % range.local[i];
    }
    return range;
}

/* For a kernel that finds its place from the number of its group, which no offset changes. */
static struct range groups_up_to(struct range range, const uint64_t *id)
{
    for (size_t i = 0; i < MAX_DIMENSIONS; i++)
        range.global[i] = ((id[i] - range.offset[i]) / range.local[i] + 1) * range.local[i];
    return range;
}

static struct trace *propose_half(const struct subject *subject, size_t dimension)
{
    struct range lower = range_of(subject->call);
    struct range upper = lower;
    uint64_t half = lower.global[dimension] / lower.local[dimension] / 2 * lower.local[dimension];

    lower.global[dimension] = half;
    upper.global[dimension] -= half;
    upper.offset[dimension] += half;
    PROPOSE(propose_range(subject, lower));
    return propose_range(subject, upper);
}

static bool has_valid_range(const struct call *call)
{
    struct range range;
    if (call->status != 0 || !launch_get_range(call, &range))
        return false;

    bool has_group = call_value(call, MEANS_GROUP)->kind != VALUE_NULL;
    for (size_t i = 0; i < call_value(call, MEANS_DIMENSIONS)->number; i++) {
        uint64_t group = has_group ? range.local[i] : 1;
        if (group == 0 || group > range.global[i])
            return false;
    }
    return true;
}

struct trace *narrow_range(const struct subject *subject)
{
    if (subject->call->began != subject->clues->call_number || !has_valid_range(subject->call))
        return NULL;

    const struct clues *clues = subject->clues;
    struct range whole = range_of(subject->call);
    if (clues->has_work_item) {
        PROPOSE(propose_range(subject, group_around(whole, clues->work_item, 1)));
        PROPOSE(propose_range(subject, group_around(whole, clues->work_item, UINT64_MAX)));
        PROPOSE(propose_range(subject, group_around(whole, whole.offset, 1)));
        PROPOSE(propose_range(subject, groups_up_to(whole, clues->work_item)));
    }

    PROPOSE(propose_range(subject, group_around(whole, whole.offset, UINT64_MAX)));
    for (size_t dimension = 0; dimension < MAX_DIMENSIONS; dimension++)
        PROPOSE(propose_half(subject, dimension));
    return NULL;
}

/* This comes late: a driver compiles for the group's size, and treats a tiny one apart. */
struct trace *shrink_group(const struct subject *subject)
{
    if (!has_valid_range(subject->call))
        return NULL;

    struct range whole = range_of(subject->call);
    uint64_t longest = MAX(whole.local[0], MAX(whole.local[1], whole.local[2]));
    const uint64_t sides[] = {1, 2, MAX(longest / 2, 1), longest};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++)
        PROPOSE(propose_range(subject, group_around(whole, whole.offset, sides[i])));
    return NULL;
}
