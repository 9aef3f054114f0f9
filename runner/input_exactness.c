#include "runner/input_exactness.h"

#include "core/api_types.h"

/* Objects that share bytes, such as a buffer and its sub-buffers, have one storage. */
struct flow {
    const struct trace *trace;
    GHashTable *storage_by_object; /* absent for an object that is its own */
    GHashTable *exactness_by_storage;
    GHashTable *setters_by_kernel; /* each a table of calls by the argument's index */

    /* Of the call at hand. */
    const struct call *call;
    GHashTable *touched;
    bool touches_host_memory;
};

/* Shared virtual memory may hold pointers to any other, so all of it counts as one. */
#define SVM_STORAGE GUINT_TO_POINTER(UINT32_MAX)

static enum exactness value_exactness(const struct value *value)
{
    enum exactness worst = value->exactness;
    FOR_EACH (item, value->list) {
        enum exactness exactness = value_exactness(item);
        worst = MAX(worst, exactness);
    }
    return worst;
}

enum exactness call_exactness(const struct call *call)
{
    enum exactness worst = DATA_EXACT;
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        enum exactness exactness = value_exactness(&call->arguments[i]);
        worst = MAX(worst, exactness);
    }
    return worst;
}

static void *storage_of(const struct flow *flow, uint32_t object)
{
    if (trace_object_kind(flow->trace, object) == OBJECT_SVM)
        return SVM_STORAGE;
    return g_hash_table_lookup(flow->storage_by_object, GUINT_TO_POINTER(object))
               ?: GUINT_TO_POINTER(object);
}

static void touch(const struct mention *mention, void *context)
{
    struct flow *flow = context;
    enum object_kind kind = trace_object_kind(flow->trace, mention->object);
    if (kind == OBJECT_MEM || kind == OBJECT_SVM || kind == OBJECT_MAPPING ||
        (kind == OBJECT_HOST && flow->touches_host_memory))
        g_hash_table_add(flow->touched, storage_of(flow, mention->object));
}

/* A transfer carries its host bytes with it, so only memory that is used in place is followed. */
static void touch_memory_of(struct flow *flow, const struct call *call)
{
    flow->touches_host_memory = call->id == CALL_hostWrite ||
                                call->id == CALL_clSetKernelArgSVMPointer ||
                                call->id == CALL_clEnqueueSVMMemcpy;
    call_visit_objects(call, touch, flow);
}

static void join_parent(const struct mention *mention, void *context)
{
    struct flow *flow = context;
    const struct call *maker = flow->call;
    enum object_kind kind = trace_object_kind(flow->trace, mention->object);
    bool uses_host_memory = call_api(maker)->result_kind == OBJECT_MEM &&
                            call_argument(maker, "flags")->number & CL_MEM_USE_HOST_PTR;
    bool is_parent =
        kind == OBJECT_MEM || (uses_host_memory && (kind == OBJECT_HOST || kind == OBJECT_SVM));
    if (is_parent && !mention->made)
        g_hash_table_insert(flow->storage_by_object, GUINT_TO_POINTER(maker->result.object),
                            storage_of(flow, mention->object));
}

static GHashTable *setters_of(const struct flow *flow, uint32_t kernel)
{
    GHashTable *setters = g_hash_table_lookup(flow->setters_by_kernel, GUINT_TO_POINTER(kernel));
    if (!setters) {
        setters = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(flow->setters_by_kernel, GUINT_TO_POINTER(kernel), setters);
    }
    return setters;
}

static void copy_setter(void *index, void *setter, void *setters)
{
    g_hash_table_insert(setters, index, setter);
}

/* False for a call that leaves the arguments of kernels as they are. */
static bool note_setting(struct flow *flow, const struct call *call)
{
    uint32_t kernel = call_argument(call, "kernel")->object;
    if (call->id == CALL_clCloneKernel && call->result.object != kernel) {
        g_hash_table_foreach(setters_of(flow, kernel), copy_setter,
                             setters_of(flow, call->result.object));
        return true;
    }
    if (call->id != CALL_clSetKernelArg && call->id != CALL_clSetKernelArgSVMPointer)
        return false;

    g_hash_table_insert(setters_of(flow, kernel),
                        GSIZE_TO_POINTER(call_argument(call, "index")->number), (void *)call);
    return true;
}

/* Gives the worst exactness of the arguments themselves. */
static enum exactness touch_arguments(struct flow *flow, const struct call *launch)
{
    enum exactness worst = DATA_EXACT;
    GHashTableIter setters;
    g_hash_table_iter_init(&setters, setters_of(flow, call_argument(launch, "kernel")->object));
    for (void *setter; g_hash_table_iter_next(&setters, NULL, &setter);) {
        touch_memory_of(flow, setter);
        enum exactness exactness = call_exactness(setter);
        worst = MAX(worst, exactness);
    }
    return worst;
}

static bool overwrites_storage(const struct flow *flow, const struct call *call)
{
    const struct object *buffer = trace_object(flow->trace, call_argument(call, "buffer")->object);
    return (call->id == CALL_clEnqueueWriteBuffer || call->id == CALL_clEnqueueFillBuffer) &&
           buffer && storage_of(flow, buffer->id) == GUINT_TO_POINTER(buffer->id) &&
           call_argument(call, "size")->number == buffer->size;
}

/* Any memory that a call touches may come to depend on any other. Gives the worst of it all. */
static enum exactness follow(struct flow *flow, const struct call *call)
{
    flow->call = call;
    enum object_kind made = call_api(call)->result_kind;
    if (made == OBJECT_MEM || made == OBJECT_MAPPING)
        call_visit_objects(call, join_parent, flow);

    g_hash_table_remove_all(flow->touched);
    touch_memory_of(flow, call);
    enum exactness worst =
        call_is(call, TRAIT_LAUNCH) ? touch_arguments(flow, call) : call_exactness(call);

    g_autoptr(GList) touched = g_hash_table_get_keys(flow->touched);
    bool keeps_old_bytes = !overwrites_storage(flow, call);
    for (const GList *link = touched; keeps_old_bytes && link; link = link->next) {
        enum exactness held =
            GPOINTER_TO_UINT(g_hash_table_lookup(flow->exactness_by_storage, link->data));
        worst = MAX(worst, held);
    }
    for (const GList *link = touched; link; link = link->next)
        g_hash_table_insert(flow->exactness_by_storage, link->data, GUINT_TO_POINTER(worst));
    return worst;
}

enum exactness launch_input_exactness(const struct trace *trace, uint64_t first, uint64_t last)
{
    g_autoptr(GHashTable) storages = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) exactnesses = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) setters =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) touched = g_hash_table_new(NULL, NULL);
    struct flow flow = {trace, storages, exactnesses, setters, .touched = touched};

    enum exactness worst = DATA_EXACT;
    FOR_EACH (item, trace->calls) {
        const struct call *call = *item;
        if (call->began > last || call->status != 0 || note_setting(&flow, call))
            continue;

        enum exactness exactness = follow(&flow, call);
        if (call->began >= first && call_is(call, TRAIT_LAUNCH))
            worst = MAX(worst, exactness);
    }
    return worst;
}
