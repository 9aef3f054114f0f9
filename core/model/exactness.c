#include "core/model/exactness.h"

#include "api/opencl/table/types.h"

enum {
    MOST_ARGUMENTS = 1024,
    LOST = 1 << DATA_INEXACT | 1 << DATA_MISSING,
};

struct state {
    unsigned flaws; /* a bit for each enum exactness that has gone into it */
    uint32_t whole; /* the memory whose bytes these are; 0 for its own */
    bool is_read_only;
    LIST_OF(const struct value *) arguments; /* of a kernel */
};

struct exactness_flow {
    const struct trace *trace;
    GHashTable *states; /* by object */
    struct id_list svm;
};

static void free_state(void *state)
{
    g_free(((struct state *)state)->arguments.items);
    g_free(state);
}

struct exactness_flow *exactness_flow_new(const struct trace *trace)
{
    struct exactness_flow *flow = g_new0(struct exactness_flow, 1);
    flow->trace = trace;
    flow->states = g_hash_table_new_full(NULL, NULL, NULL, free_state);
    return flow;
}

void exactness_flow_free(struct exactness_flow *flow)
{
    g_hash_table_unref(flow->states);
    g_free(flow->svm.items);
    g_free(flow);
}

static struct state *state_of(struct exactness_flow *flow, uint32_t object)
{
    struct state *state = g_hash_table_lookup(flow->states, GUINT_TO_POINTER(object));
    if (!state) {
        state = g_new0(struct state, 1);
        g_hash_table_insert(flow->states, GUINT_TO_POINTER(object), state);
    }
    return state;
}

static uint32_t whole_of(struct exactness_flow *flow, uint32_t object)
{
    return state_of(flow, object)->whole ?: object;
}

static unsigned flaws_of(struct exactness_flow *flow, uint32_t object)
{
    return object ? state_of(flow, whole_of(flow, object))->flaws : 0;
}

/* Of the bytes that the call itself holds. */
static unsigned own_flaws(const struct call *call)
{
    unsigned flaws = 0;
    for (int i = 0; i < call_api(call)->parameter_count; i++)
        flaws |= 1u << call->arguments[i].exactness;
    return flaws;
}

/* ---- Launches */

static void add_once(struct id_list *list, uint32_t id)
{
    FOR_EACH (known, *list) {
        if (*known == id)
            return;
    }
    *list_add(list) = id;
}

/* One SVM region may hold pointers into any other. */
static struct id_list memory_of_launch(struct exactness_flow *flow, const struct call *launch)
{
    struct id_list memory = {0};
    bool uses_svm = false;
    FOR_EACH (value, state_of(flow, call_value(launch, MEANS_KERNEL)->object)->arguments) {
        enum object_kind kind = trace_object_kind(flow->trace, *value ? (*value)->object : 0);
        uses_svm |= kind == OBJECT_SVM;
        if (kind == OBJECT_MEM || kind == OBJECT_HOST)
            add_once(&memory, whole_of(flow, (*value)->object));
    }

    for (size_t i = 0; uses_svm && i < flow->svm.count; i++)
        *list_add(&memory) = flow->svm.items[i];
    return memory;
}

static unsigned flaws_of_launch(struct exactness_flow *flow, const struct call *launch)
{
    unsigned flaws = 0;
    FOR_EACH (value, state_of(flow, call_value(launch, MEANS_KERNEL)->object)->arguments)
        flaws |= *value ? 1u << (*value)->exactness : 0;

    struct id_list memory = memory_of_launch(flow, launch);
    FOR_EACH (object, memory)
        flaws |= flaws_of(flow, *object);
    g_free(memory.items);
    return flaws;
}

static void add_launch(struct exactness_flow *flow, const struct call *launch)
{
    unsigned flaws = flaws_of_launch(flow, launch);
    struct id_list memory = memory_of_launch(flow, launch);
    FOR_EACH (object, memory) {
        if (!state_of(flow, *object)->is_read_only)
            state_of(flow, *object)->flaws |= flaws;
    }
    g_free(memory.items);
}

static void set_argument(struct exactness_flow *flow, const struct call *setter)
{
    struct state *kernel = state_of(flow, call_value(setter, MEANS_KERNEL)->object);
    uint64_t index = call_argument(setter, "index")->number;
    if (index >= MOST_ARGUMENTS)
        return;

    while (kernel->arguments.count <= index)
        list_add(&kernel->arguments);
    kernel->arguments.items[index] = call_argument(setter, "value");
}

static void clone_kernel(struct exactness_flow *flow, const struct call *call)
{
    const struct state *original = state_of(flow, call->arguments[clCloneKernel_kernel].object);
    struct state *clone = state_of(flow, call->result.object);
    for (size_t i = clone->arguments.count; i < original->arguments.count; i++)
        *list_add(&clone->arguments) = original->arguments.items[i];
}

/* ---- Memory and transfers */

static uint32_t buffer_or_image(const struct call *call)
{
    return call_argument(call, "buffer")->object ?: call_argument(call, "image")->object;
}

static void make_memory(struct exactness_flow *flow, const struct call *maker)
{
    uint32_t parent =
        buffer_or_image(maker) ?: value_item(call_argument(maker, "desc"), IMAGE_BUFFER)->object;
    struct state *made = state_of(flow, maker->result.object);
    if (parent) {
        made->whole = whole_of(flow, parent);
        return;
    }

    uint64_t flags = call_argument(maker, "flags")->number;
    made->is_read_only = flags & CL_MEM_READ_ONLY;
    made->flaws = own_flaws(maker);
    if (maker->id == CALL_clCreatePipe && maker->restores)
        made->flaws = 1u << DATA_MISSING;

    uint32_t region = call_argument(maker, "host_ptr")->object;
    if (maker->id == CALL_clSVMAlloc)
        *list_add(&flow->svm) = maker->result.object;
    else if (region && (flags & CL_MEM_USE_HOST_PTR))
        state_of(flow, region)->whole = maker->result.object;
}

static void free_svm(struct exactness_flow *flow, uint32_t region)
{
    for (size_t i = flow->svm.count; i-- > 0;) {
        if (flow->svm.items[i] == region)
            list_remove(&flow->svm, i);
    }
}

static const struct value *pointer_of_role(const struct call *call, enum api_role role)
{
    int position = api_find_role(call->id, role);
    return position == API_NONE ? NULL : &call->arguments[position];
}

static unsigned flaws_of_transfer(struct exactness_flow *flow, const struct call *call)
{
    const struct value *source = pointer_of_role(call, ROLE_READ_POINTER);
    unsigned flaws = own_flaws(call);
    if (source && source->is_fed)
        flaws |= flaws_of(flow, source->object);
    if (pointer_of_role(call, ROLE_WRITE_POINTER))
        flaws |= flaws_of(flow, buffer_or_image(call));

    uint32_t from = call_argument(call, "from")->object;
    if (trace_object_kind(flow->trace, from) != OBJECT_HOST)
        flaws |= flaws_of(flow, from);
    return flaws;
}

static uint32_t target_of(const struct call *call)
{
    if (call->id == CALL_hostWrite)
        return call->arguments[hostWrite_pointer].object;

    const struct value *written = pointer_of_role(call, ROLE_WRITE_POINTER);
    if (written)
        return written->object;
    return call_argument(call, "to")->object ?: buffer_or_image(call);
}

static uint64_t bytes_written(const struct call *call)
{
    if (call->id == CALL_hostWrite || call->id == CALL_clEnqueueWriteImage)
        return call_argument(call, "pointer")->size;
    return call_argument(call, "size")->number;
}

static void add_transfer(struct exactness_flow *flow, const struct call *call)
{
    const struct object *target = trace_object(flow->trace, whole_of(flow, target_of(call)));
    if (!target)
        return;

    unsigned flaws = flaws_of_transfer(flow, call);
    struct state *state = state_of(flow, target->id);
    state->flaws = bytes_written(call) >= target->size ? flaws : state->flaws | flaws;
}

void exactness_flow_add(struct exactness_flow *flow, const struct call *call)
{
    enum object_kind made = call_api(call)->result_kind;
    if (call->status != 0)
        return;

    if (made == OBJECT_MEM || made == OBJECT_SVM || made == OBJECT_MAPPING)
        make_memory(flow, call);
    else if (call->id == CALL_clSVMFree)
        free_svm(flow, call->arguments[clSVMFree_pointer].object);
    else if (call->id == CALL_clSetKernelArg || call->id == CALL_clSetKernelArgSVMPointer)
        set_argument(flow, call);
    else if (call->id == CALL_clCloneKernel)
        clone_kernel(flow, call);
    else if (call_has(call, EFFECT_LAUNCH))
        add_launch(flow, call);
    else if (call_has(call, EFFECT_ENQUEUE) || call->id == CALL_hostWrite)
        add_transfer(flow, call);
}

/* ---- Answers */

struct id_list exactness_flow_lost_inputs(struct exactness_flow *flow, const struct call *launch)
{
    struct id_list memory = memory_of_launch(flow, launch);
    for (size_t i = memory.count; i-- > 0;) {
        if (!(flaws_of(flow, memory.items[i]) & LOST))
            list_remove(&memory, i);
    }
    return memory;
}

static enum exactness worst_of(unsigned flaws)
{
    enum exactness worst = DATA_MISSING;
    while (worst > DATA_EXACT && !(flaws & 1u << worst))
        worst--;
    return worst;
}

enum exactness launch_input_exactness(const struct trace *trace, uint64_t first, uint64_t last)
{
    AUTO(exactness_flow) flow = exactness_flow_new(trace);
    unsigned flaws = 0;
    for (size_t i = 0; i < trace->calls.count && trace->calls.items[i]->began <= last; i++) {
        const struct call *call = trace->calls.items[i];
        if (call->began >= first && call_has(call, EFFECT_LAUNCH))
            flaws |= flaws_of_launch(flow, call);
        exactness_flow_add(flow, call);
    }
    return worst_of(flaws);
}

enum exactness call_exactness(const struct call *call)
{
    return worst_of(own_flaws(call));
}
