#include "runner/result/replay_result.h"

#include "runner/script/arena.h"

void replay_result_clear(struct replay_result *result)
{
    g_free(result->detail);
    fault_clear(&result->fault);
    stack_clear(&result->stack);
    g_free(result->calls.items);
    g_free(result->output);
    g_free(result->build_log);
    checker_finding_list_clear(&result->checker_findings);
    string_list_clear(&result->left_out);
    g_free(result->placements.items);
    FOR_EACH (contents, result->contents)
        g_bytes_unref(contents->bytes);
    g_free(result->contents.items);
    *result = (struct replay_result){0};
}

const struct placement *replay_placement(const struct replay_result *result, uint32_t object)
{
    for (size_t i = 0; result && i < result->placements.count; i++) {
        if (result->placements.items[i].object == object)
            return &result->placements.items[i];
    }
    return NULL;
}

GBytes *replay_contents(const struct replay_result *result, uint32_t object)
{
    for (size_t i = 0; result && i < result->contents.count; i++) {
        if (result->contents.items[i].object == object)
            return result->contents.items[i].bytes;
    }
    return NULL;
}

static uint64_t distance(const struct placement *placement, uint64_t address)
{
    if (address < placement->address)
        return placement->address - address;
    uint64_t offset = address - placement->address;
    return offset < placement->size ? 0 : offset - placement->size + 1;
}

/* A buffer is made after the region that it uses, so the later of two wins. */
const struct placement *replay_guard_hit(const struct replay_result *result)
{
    if (result->ending != ENDING_FAULT || !result->fault.has_address)
        return NULL;

    const struct placement *nearest = NULL;
    uint64_t least = GUARD_REACH;
    FOR_EACH (placement, result->placements) {
        uint64_t gap = distance(placement, result->fault.address);
        if (placement->guarded && gap > 0 && gap <= least) {
            nearest = placement;
            least = gap;
        }
    }
    return nearest;
}

const struct placement *replay_overrun(const struct replay_result *result)
{
    const struct placement *hit = replay_guard_hit(result);
    return hit && result->fault.address - (hit->address + hit->size) < GUARD_SIZE ? hit : NULL;
}
