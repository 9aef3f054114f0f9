#include "collector/handler/reader/late_inputs.h"

#include "api/opencl/table/types.h"
#include "core/model/exactness.h"
#include "core/report/frames.h"

enum {
    LARGEST_SMALL_INPUT = 1 << 20,
    SMALL_INPUTS_LIMIT = 64 << 20,
    LARGE_INPUTS_LIMIT = 64 << 20,
};

struct rescue {
    struct reading *reading;
    GHashTable *makers;   /* of memory objects, by id */
    GHashTable *contents; /* a struct value for each object that was tried; NULL for a failure */
    uint64_t small_bytes;
    uint64_t large_bytes;
};

static void free_value(void *value)
{
    if (value)
        value_clear(value);
    g_free(value);
}

/* 0 where that is unknown, or no upload could fill it. */
static uint64_t address_of(const struct rescue *rescue, const struct object *memory)
{
    if (memory->kind == OBJECT_SVM)
        return memory->address;

    const struct call *maker = g_hash_table_lookup(rescue->makers, GUINT_TO_POINTER(memory->id));
    if (!maker || api_find_parameter(maker->id, "size") == API_NONE)
        return 0;

    uint64_t flags = call_argument(maker, "flags")->number;
    if (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY))
        return 0;

    const struct value *host = call_argument(maker, "host_ptr");
    const struct object *region = trace_object(rescue->reading->trace, host->object);
    if (region && (flags & CL_MEM_USE_HOST_PTR))
        return region->address + host->number;
    return (uint64_t)g_hash_table_lookup(rescue->reading->storage, GUINT_TO_POINTER(memory->id));
}

/* Each size has its own limit, so that large inputs never crowd out small ones. */
static bool take_room(struct rescue *rescue, uint64_t size)
{
    bool is_small = size <= LARGEST_SMALL_INPUT;
    uint64_t *used = is_small ? &rescue->small_bytes : &rescue->large_bytes;
    if (size > (is_small ? SMALL_INPUTS_LIMIT : LARGE_INPUTS_LIMIT) - *used)
        return false;

    *used += size;
    return true;
}

static struct value *read_memory(struct rescue *rescue, uint32_t id)
{
    struct reading *reading = rescue->reading;
    const struct object *memory = trace_object(reading->trace, id);
    uint64_t address = address_of(rescue, memory);
    uint64_t size = memory->size;
    if (!address || size == 0 || !take_room(rescue, size))
        return NULL;

    g_autofree char *bytes = g_malloc(size);
    if (!reading_peek(reading, address, bytes, size))
        return NULL;

    struct value pointer = reading_new_pointer(reading, size);
    pointer.bytes = contents_copy(bytes, size);
    pointer.exactness = DATA_READ_LATE;
    return g_memdup2(&pointer, sizeof pointer);
}

static const struct value *contents_of(struct rescue *rescue, uint32_t id)
{
    void *key = GUINT_TO_POINTER(id);
    if (!g_hash_table_contains(rescue->contents, key))
        g_hash_table_insert(rescue->contents, key, read_memory(rescue, id));
    return g_hash_table_lookup(rescue->contents, key);
}

static void add_upload(struct reading *reading, const struct call *launch, uint32_t memory,
                       const struct value *contents)
{
    bool is_svm = trace_object_kind(reading->trace, memory) == OBJECT_SVM;
    call_id id = is_svm ? CALL_clEnqueueSVMMemcpy : CALL_clEnqueueWriteBuffer;
    struct call *upload = reading_add(reading, id, launch->began - 1, launch->thread);
    upload->ended = upload->began;
    upload->callback = launch->callback;
    upload->is_added = true;

    struct value *arguments = upload->arguments;
    arguments[api_find_parameter(id, "queue")] = value_copy(call_value(launch, MEANS_QUEUE));
    arguments[api_find_parameter(id, "size")] = value_number(contents->size);
    arguments[api_find_role(id, ROLE_READ_POINTER)] = value_copy(contents);
    if (is_svm)
        arguments[clEnqueueSVMMemcpy_to] = value_pointer(memory, 0, contents->size, NULL);
    else
        arguments[clEnqueueWriteBuffer_buffer] = value_object(memory);

    reading_note(reading, "Inputs of the launch at fault were read after the fault, as their "
                          "history is not exact. Uploads that the application did not make "
                          "hold them.");
}

static void rescue_inputs(struct rescue *rescue, struct exactness_flow *flow,
                          const struct call *launch)
{
    struct reading *reading = rescue->reading;
    struct id_list lost = exactness_flow_lost_inputs(flow, launch);
    FOR_EACH (memory, lost) {
        const struct value *contents = contents_of(rescue, *memory);
        if (contents)
            add_upload(reading, launch, *memory, contents);
    }
    g_free(lost.items);
}

static char *running_kernel(const struct stack *stack)
{
    FOR_EACH (frame, stack->frames) {
        char *name = frame_kernel(frame);
        if (name)
            return name;
    }
    return NULL;
}

static bool launches(const struct trace *trace, const struct call *launch, const char *name)
{
    const struct object *kernel = trace_object(trace, call_value(launch, MEANS_KERNEL)->object);
    return !name || (kernel && g_strcmp0(kernel->name, name) == 0);
}

/* An upload must not name a buffer that only the kernel still holds. */
static void note_lifetime(struct rescue *rescue, GHashTable *retains, const struct call *call)
{
    if (call_api(call)->result_kind == OBJECT_MEM)
        g_hash_table_insert(rescue->makers, GUINT_TO_POINTER(call->result.object), (void *)call);
    if (call->id != CALL_clRetainMemObject && call->id != CALL_clReleaseMemObject)
        return;

    void *key = GUINT_TO_POINTER(call->arguments[0].object);
    size_t extra = GPOINTER_TO_SIZE(g_hash_table_lookup(retains, key));
    if (call->id == CALL_clRetainMemObject) {
        g_hash_table_insert(retains, key, GSIZE_TO_POINTER(extra + 1 + call->repeats));
    } else if (extra > 0) {
        g_hash_table_insert(retains, key, GSIZE_TO_POINTER(extra - 1));
    } else {
        g_hash_table_remove(rescue->makers, key);
        g_hash_table_remove(rescue->contents, key);
    }
}

void late_inputs_add(struct reading *reading, const struct stack *stack)
{
    if (reading->file->journal->flags & JOURNAL_NO_DATA)
        return;

    g_autofree char *kernel = running_kernel(stack);
    g_autoptr(GHashTable) makers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) retains = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) contents = g_hash_table_new_full(NULL, NULL, NULL, free_value);
    AUTO(exactness_flow) flow = exactness_flow_new(reading->trace);
    struct rescue rescue = {.reading = reading, .makers = makers, .contents = contents};

    for (size_t i = 0, count = reading->steps.count; i < count; i++) {
        struct step step = reading->steps.items[i];
        if (step.may_be_running && launches(reading->trace, step.call, kernel))
            rescue_inputs(&rescue, flow, step.call);
        note_lifetime(&rescue, retains, step.call);
        exactness_flow_add(flow, step.call);
    }
}
