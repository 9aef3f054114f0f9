#include "api/cuda/capture/graph_order.h"

#include <stdlib.h>

#include "api/cuda/table/driver_call.h"

struct node {
    uint64_t handle;
    bool is_placed;
};

static int compare_nodes(const void *first, const void *second)
{
    const struct node *a = first;
    const struct node *b = second;
    return (a->handle > b->handle) - (a->handle < b->handle);
}

/* Room for that many words; NULL where there is none. */
static uint64_t *make_room(struct pack *space, size_t count)
{
    static const uint64_t zero;
    space->size = 0;
    for (size_t i = 0; i <= count; i++)
        pack_append(space, &zero, sizeof zero);
    return space->size > count * sizeof zero ? (uint64_t *)space->bytes : NULL;
}

static struct node *find(const struct pack *nodes, uint64_t handle)
{
    return bsearch(&handle, nodes->bytes, nodes->size / sizeof(struct node), sizeof(struct node),
                   compare_nodes);
}

static bool is_ready(const struct pack *nodes, uint64_t handle, struct pack *space)
{
    size_t count = 0;
    DRIVER(cuGraphNodeGetDependencies_v2, handle, 0, 0, &count);

    /* The driver refuses to leave out what it knows of the edges, which takes a word each. */
    uint64_t *earlier = make_room(space, 2 * count);
    if (!earlier || (count > 0 && DRIVER(cuGraphNodeGetDependencies_v2, handle, earlier,
                                         earlier + count, &count) != 0))
        return false;

    for (size_t i = 0; i < count; i++) {
        const struct node *node = find(nodes, earlier[i]);
        if (node && !node->is_placed)
            return false;
    }
    return true;
}

/* The driver lists nodes as they were added, so one pass places nearly all. */
bool graph_order_nodes(uint64_t graph, struct pack *ordered)
{
    size_t count = 0;
    SCOPED_PACK listed = {0};
    SCOPED_PACK nodes = {0};
    SCOPED_PACK space = {0};
    uint64_t *handles =
        DRIVER(cuGraphGetNodes, graph, 0, &count) == 0 ? make_room(&listed, count) : NULL;
    if (!handles || count == 0 || DRIVER(cuGraphGetNodes, graph, handles, &count) != 0)
        return handles && count == 0;

    for (size_t i = 0; i < count; i++)
        pack_append(&nodes, &(struct node){handles[i], false}, sizeof(struct node));
    if (!nodes.bytes || nodes.size != count * sizeof(struct node))
        return false;
    qsort(nodes.bytes, count, sizeof(struct node), compare_nodes);

    size_t placed = 0;
    for (size_t before = SIZE_MAX; placed < count && placed != before;) {
        before = placed;
        for (size_t i = 0; i < count; i++) {
            struct node *node = find(&nodes, handles[i]);
            if (!node->is_placed && is_ready(&nodes, node->handle, &space)) {
                node->is_placed = true;
                pack_append(ordered, &node->handle, sizeof node->handle);
                placed++;
            }
        }
    }
    return placed == count;
}
