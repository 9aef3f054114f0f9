#include "runner/result/replay_result.h"

#include "runner/script/arena.h"

void contents_list_clear(struct contents_list *list)
{
    FOR_EACH (contents, *list)
        g_bytes_unref(contents->bytes);
    g_free(TAKE(*list).items);
}

void replay_result_clear(struct replay_result *result)
{
    g_free(result->detail);
    fault_clear(&result->fault);
    stack_clear(&result->stack);
    FOR_EACH (call, result->calls)
        g_free(call->lack);
    g_free(result->calls.items);
    g_free(result->output);
    g_free(result->dumped_place);
    g_free(result->build_log);
    checker_finding_list_clear(&result->checker_findings);
    string_list_clear(&result->left_out);
    g_free(result->placements.items);
    contents_list_clear(&result->contents);
    FOR_EACH (snapshot, result->snapshots) {
        contents_list_clear(&snapshot->before);
        contents_list_clear(&snapshot->after);
    }
    g_free(result->snapshots.items);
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

GBytes *contents_of(const struct contents_list *list, uint32_t object)
{
    FOR_EACH (contents, *list) {
        if (contents->object == object)
            return contents->bytes;
    }
    return NULL;
}

GBytes *replay_contents(const struct replay_result *result, uint32_t object)
{
    return result ? contents_of(&result->contents, object) : NULL;
}

static int compare_snapshot(const void *number, const void *snapshot)
{
    uint64_t wanted = *(const uint64_t *)number;
    uint64_t found = ((const struct call_snapshot *)snapshot)->number;
    return (wanted > found) - (wanted < found);
}

const struct call_snapshot *replay_snapshot(const struct replay_result *result, uint64_t number)
{
    if (result->snapshots.count == 0)
        return NULL;
    return bsearch(&number, result->snapshots.items, result->snapshots.count,
                   sizeof *result->snapshots.items, compare_snapshot);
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
