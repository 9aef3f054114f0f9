/*
 * A trace holds no graph: each launch of one is logged as the launches, copies and fills of its
 * nodes, in one stream. They are read when the graph is instantiated or updated.
 */
#include "api/cuda/capture/copies.h"
#include "api/cuda/capture/graph_order.h"
#include "api/cuda/capture/launches.h"
#include "api/cuda/capture/progress.h"
#include "api/cuda/capture/streams.h"
#include "collector/recorder/calls/watch.h"
#include "collector/recorder/checkpoints/checkpoints.h"
#include "collector/recorder/journal/log.h"

struct graph_step {
    struct graph_step *next;
    uint64_t node;
    enum cuda_node_type type;
    bool is_disabled;
    size_t size; /* of this, with its arguments */
    union {
        struct cuda_box_copy copy;
        struct cuda_fill fill;
        struct {
            struct launch_shape shape;
            struct launch_site site;
            struct packed_arguments arguments;
        };
    };
};

struct executable_graph {
    struct executable_graph *next;
    uint64_t handle;
    struct graph_step *steps;
    const char *left_out; /* what a replay cannot do of it, or NULL */
};

static PER_JOURNAL struct executable_graph *graphs;

/* CUDA lets only one thread at a time use a graph, so the lock guards just this list. */
static struct executable_graph **find_graph(uint64_t handle)
{
    LOCK_SCOPE;
    struct executable_graph **link = &graphs;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

static void free_steps(struct graph_step *step)
{
    LOCK_SCOPE;
    for (struct graph_step *next; step; step = next) {
        next = step->next;
        arena_give_cell(step, step->size);
    }
}

/* ---- Reading nodes */

static struct graph_step *keep_step(const struct graph_step *step)
{
    struct slice arguments = step->type == NODE_KERNEL ? step->arguments.bytes : (struct slice){0};
    LOCK_SCOPE;
    struct graph_step *kept = arena_take_cell(sizeof *kept + arguments.size);
    if (!kept)
        return NULL;

    *kept = *step;
    kept->size = sizeof *kept + arguments.size;
    if (arguments.bytes)
        kept->arguments.bytes.bytes = memcpy(kept + 1, arguments.bytes, arguments.size);
    return kept;
}

static struct graph_step *kernel_step(struct driver_call *call, uint64_t node,
                                      const struct cuda_kernel_node *kernel)
{
    struct graph_step step = {
        .node = node,
        .type = NODE_KERNEL,
        .shape = {.function = is_live(kernel->kernel, OBJECT_KERNEL) ? kernel->kernel : kernel->function ?: kernel->kernel, .shared = kernel->shared},
        .site = node_site(node),
    };
    for (int i = 0; i < 3; i++) {
        step.shape.grid[i] = kernel->grid[i];
        step.shape.block[i] = kernel->block[i];
    }

    struct cuda_launch_attribute attribute = {0};
    if (DRIVER(cuGraphKernelNodeGetAttribute, node, LAUNCH_COOPERATIVE, attribute.value) == 0)
        step.shape.is_cooperative = attribute.value[0];
    for (int i = 0;
         i < 3 && DRIVER(cuGraphKernelNodeGetAttribute, node, LAUNCH_CLUSTER, attribute.value) == 0;
         i++)
        step.shape.cluster[i] = attribute.value[i];

    SCOPED_PACK space = {0};
    step.arguments =
        launch_pack(function_launched(call, step.shape.function).layout,
                    (struct launch_arguments){kernel->parameters, kernel->extra}, &space);
    return keep_step(&step);
}

static struct graph_step *read_step(struct driver_call *call, uint64_t node,
                                    enum cuda_node_type type)
{
    struct graph_step step = {.node = node, .type = type};
    struct cuda_kernel_node kernel = {0};
    if (type == NODE_KERNEL)
        return DRIVER(cuGraphKernelNodeGetParams_v2, node, &kernel) == 0
                   ? kernel_step(call, node, &kernel)
                   : NULL;

    int status = type == NODE_COPY ? DRIVER(cuGraphMemcpyNodeGetParams, node, &step.copy)
                                   : DRIVER(cuGraphMemsetNodeGetParams, node, &step.fill);
    return status == 0 ? keep_step(&step) : NULL;
}

static bool does_no_work(enum cuda_node_type type)
{
    return type == NODE_EMPTY || type == NODE_EVENT_WAIT || type == NODE_EVENT_RECORD ||
           type == NODE_ALLOCATION || type == NODE_FREE;
}

/* Gives the link at which the next step goes. */
static struct graph_step **read_graph(struct driver_call *call, uint64_t handle,
                                      struct executable_graph *graph, struct graph_step **end)
{
    SCOPED_PACK nodes = {0};
    if (!graph_order_nodes(handle, &nodes))
        graph->left_out = "a graph that the driver does not describe";

    for (size_t i = 0; i < nodes.size / sizeof(uint64_t); i++) {
        uint64_t node = ((const uint64_t *)nodes.bytes)[i];
        uint64_t child = 0;
        enum cuda_node_type type = NODE_HOST;
        DRIVER(cuGraphNodeGetType, node, &type);

        if (type == NODE_GRAPH && DRIVER(cuGraphChildGraphNodeGetGraph, node, &child) == 0)
            end = read_graph(call, child, graph, end);
        else if (type <= NODE_FILL && (*end = read_step(call, node, type)))
            end = &(*end)->next;
        else if (!does_no_work(type))
            graph->left_out = "a graph's host, conditional or semaphore node";
    }
    return end;
}

int hook_graph_instantiate(struct driver_call *call)
{
    int status = forward(call);
    struct executable_graph read = {.handle = stored_by(call, 0, status)};
    if (status != 0)
        return notice_fault(status);
    read_graph(call, call->words[1], &read, &read.steps);

    LOCK_SCOPE;
    struct executable_graph *graph = arena_take_cell(sizeof *graph);
    if (graph) {
        read.next = graphs;
        *graph = read;
        graphs = graph;
    }
    return status;
}

/* Later changes name the nodes of the first graph, which has the same shape. */
int hook_graph_update(struct driver_call *call)
{
    int status = forward(call);
    struct executable_graph *graph = *find_graph(call->words[0]);
    if (status != 0 || !graph)
        return notice_fault(status);

    struct graph_step *old = graph->steps;
    graph->steps = NULL;
    read_graph(call, call->words[1], graph, &graph->steps);
    for (struct graph_step *from = old, *to = graph->steps; from && to;
         from = from->next, to = to->next) {
        to->node = from->node;
        to->is_disabled = from->is_disabled;
    }
    free_steps(old);
    return status;
}

int hook_graph_destroy(struct driver_call *call)
{
    {
        LOCK_SCOPE;
        struct executable_graph **link = find_graph(call->words[0]);
        struct executable_graph *graph = *link;
        if (graph) {
            *link = graph->next;
            free_steps(graph->steps);
            arena_give_cell(graph, sizeof *graph);
        }
    }
    return forward(call);
}

/* ---- Changing one node */

/* Makes the call, and gives the link to the node that it has changed; or NULL. */
static struct graph_step **change_step(struct driver_call *call, int *status)
{
    *status = notice_fault(forward(call));
    struct executable_graph *graph = *status == 0 ? *find_graph(call->words[0]) : NULL;
    for (struct graph_step **link = graph ? &graph->steps : NULL; link && *link;
         link = &(*link)->next) {
        if ((*link)->node == call->words[1])
            return link;
    }
    return NULL;
}

int hook_graph_set_kernel(struct driver_call *call)
{
    int status;
    struct graph_step **link = change_step(call, &status);
    struct graph_step *changed =
        link ? kernel_step(call, call->words[1], (const void *)call->words[2]) : NULL;
    if (!changed)
        return status;

    struct graph_step *old = *link;
    changed->is_disabled = old->is_disabled;
    changed->next = old->next;
    *link = changed;
    old->next = NULL;
    free_steps(old);
    return status;
}

int hook_graph_set_copy(struct driver_call *call)
{
    int status;
    struct graph_step **link = change_step(call, &status);
    if (link)
        (*link)->copy = *(const struct cuda_box_copy *)call->words[2];
    return status;
}

int hook_graph_set_fill(struct driver_call *call)
{
    int status;
    struct graph_step **link = change_step(call, &status);
    if (link)
        (*link)->fill = *(const struct cuda_fill *)call->words[2];
    return status;
}

int hook_graph_enable(struct driver_call *call)
{
    int status;
    struct graph_step **link = change_step(call, &status);
    if (link)
        (*link)->is_disabled = (unsigned)call->words[2] == 0;
    return status;
}

/* ---- Launching */

static void record_step(struct driver_call *call, uint64_t stream, const struct graph_step *step)
{
    if (step->type == NODE_KERNEL)
        launch_record_done(call, stream, &step->shape, &step->arguments, step->site);
    else if (step->type == NODE_COPY)
        copies_record_box(call, stream, &step->copy);
    else
        copies_record_fill(call, stream, &step->fill);
}

/* Its steps are logged first, so that what the host stored is taken before kernels change it. */
int hook_graph_launch(struct driver_call *call)
{
    const struct executable_graph *graph = *find_graph(call->words[0]);
    if (stream_captures(call, call->words[1]))
        return forward(call);

    uint64_t stream = stream_known(call, call->words[1]);
    if (log_wants_tending)
        checkpoints_tend(stream);
    if (!graph || graph->left_out)
        record_foreign(call, graph ? graph->left_out : "a graph that was not seen to be made");

    streams_hold_checkpoints(1);
    for (const struct graph_step *step = graph ? graph->steps : NULL; step; step = step->next) {
        if (!step->is_disabled)
            record_step(call, stream, step);
    }
    int status = forward(call);
    streams_hold_checkpoints(-1);

    if (status == 0 && watch_is_due(call->thread, stream))
        progress_mark(stream);
    else if (status != 0 && !cuda_status_is_sticky(status))
        record_foreign(call, "a graph whose launch failed");
    return notice_fault(status);
}
