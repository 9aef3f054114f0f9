#include "api/cuda/capture/node_sites.h"

#include "api/cuda/table/driver_call.h"
#include "collector/recorder/journal/arena.h"

enum {
    PLACE_BITS = 15
};

/* A later node takes the place of an earlier one, which then goes by the launch of its graph. */
static PER_JOURNAL struct known_node {
    uint64_t node;
    struct launch_site site;
} * places;

static struct known_node *place_of(uint64_t node)
{
    if (!places) {
        struct block *kept = NULL;
        struct block *block =
            arena_take_block(sizeof *places << PLACE_BITS, LIFETIME_OBJECT, &kept);
        places = block ? memset(block->bytes, 0, block->size) : NULL;
    }
    return places ? &places[node * HASH_FACTOR >> (64 - PLACE_BITS)] : NULL;
}

void node_sites_note(uint64_t stream, struct launch_site site)
{
    int state;
    const uint64_t *last_nodes = NULL;
    const void *edges;
    size_t count = 0;
    if (DRIVER(cuStreamGetCaptureInfo_v3, stream, &state, 0, 0, &last_nodes, &edges, &count) != 0 ||
        count != 1)
        return;

    LOCK_SCOPE;
    struct known_node *place = place_of(last_nodes[0]);
    if (place)
        *place = (struct known_node){last_nodes[0], site};
}

struct launch_site node_site(uint64_t node)
{
    LOCK_SCOPE;
    const struct known_node *place = places ? place_of(node) : NULL;
    return place && place->node == node ? place->site : (struct launch_site){0};
}
