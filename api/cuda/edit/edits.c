#include "api/cuda/edit/edits.h"

#include "api/cuda/table/calls.h"

static struct call *wait_for_queue(const struct value *queue)
{
    struct call *wait = call_new(CALL_cuStreamSynchronize);
    wait->arguments[cuStreamSynchronize_stream] = value_copy(queue);
    return wait;
}

static struct call *copy_to_region(const struct value *queue, struct value to, struct value from)
{
    struct call *copy = call_new(CALL_cuMemcpy);
    copy->arguments[cuMemcpy_stream] = value_copy(queue);
    copy->arguments[cuMemcpy_blocking] = value_number(true);
    copy->arguments[cuMemcpy_size] = value_number(from.size);
    copy->arguments[cuMemcpy_to] = to;
    copy->arguments[cuMemcpy_from] = from;
    return copy;
}

/* A grid starts at 0, and is whole blocks. */
static bool set_range(struct call *launch, const struct range *range)
{
    uint64_t grid[MAX_DIMENSIONS];
    uint64_t block[MAX_DIMENSIONS];
    for (int i = 0; i < MAX_DIMENSIONS; i++) {
        uint64_t global = MAX(range->global[i], 1);
        block[i] = MAX(range->local[i], 1);
        grid[i] = global / block[i];
        if (range->offset[i] != 0 || global % block[i] != 0 || range->local[0] == 0)
            return false;
    }

    value_replace(&launch->arguments[cuLaunchKernel_grid], value_sizes(grid, MAX_DIMENSIONS));
    value_replace(&launch->arguments[cuLaunchKernel_block], value_sizes(block, MAX_DIMENSIONS));
    return true;
}

/* Every stream runs its work in order. */
static struct call *make_plain_queue(const struct call *maker)
{
    return call_copy(maker);
}

/* `gridDim` cannot be redefined, so a part of a grid sees its own size. */
static char *whole_range_prelude(G_GNUC_UNUSED const struct launch *launch)
{
    return g_strdup("");
}

const struct api_edits cuda_edits = {
    .wait_for_queue = wait_for_queue,
    .copy_to_region = copy_to_region,
    .make_plain_queue = make_plain_queue,
    .whole_range_prelude = whole_range_prelude,
    .set_range = set_range,
};
