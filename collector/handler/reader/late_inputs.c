#include "collector/handler/reader/late_inputs.h"

#include "collector/handler/reader/decoder.h"
#include "collector/handler/reader/uploads.h"
#include "core/model/exactness.h"
#include "core/report/frames.h"

enum {
    LARGEST_SMALL_INPUT = 1 << 20,
    SMALL_INPUTS_LIMIT = 64 << 20,
    LARGE_INPUTS_LIMIT = 64 << 20,
};

struct late_inputs {
    struct reading *reading;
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
static uint64_t address_of(const struct reading *reading, const struct object *memory)
{
    const struct object_facts *facts = model_object(reading->model, memory->id);
    if (facts->form == FORM_REGION && memory->kind == OBJECT_SVM)
        return memory->address;
    if (facts->form != FORM_BUFFER || !decoder_of(facts->maker->id)->takes_uploads(facts->maker))
        return 0;
    if (facts->host)
        return reading_address(reading, facts->host);
    return (uint64_t)g_hash_table_lookup(reading->storage, GUINT_TO_POINTER(memory->id));
}

/* Each size has its own limit, so that large inputs never crowd out small ones. */
static bool take_room(struct late_inputs *inputs, uint64_t size)
{
    bool is_small = size <= LARGEST_SMALL_INPUT;
    uint64_t *used = is_small ? &inputs->small_bytes : &inputs->large_bytes;
    if (size > (is_small ? SMALL_INPUTS_LIMIT : LARGE_INPUTS_LIMIT) - *used)
        return false;

    *used += size;
    return true;
}

static struct value *read_memory(struct late_inputs *inputs, uint32_t id)
{
    struct reading *reading = inputs->reading;
    const struct object *memory = trace_object(reading->trace, id);
    uint64_t address = address_of(reading, memory);
    uint64_t size = memory->size;
    if (!address || size == 0 || !take_room(inputs, size))
        return NULL;

    g_autofree char *bytes = g_malloc(size);
    if (!reading_peek(reading, address, bytes, size))
        return NULL;

    struct value pointer = reading_new_pointer(reading, size);
    pointer.bytes = contents_copy(bytes, size);
    pointer.exactness = DATA_READ_LATE;
    return g_memdup2(&pointer, sizeof pointer);
}

static const struct value *contents_of(struct late_inputs *inputs, uint32_t id)
{
    void *key = GUINT_TO_POINTER(id);
    if (!g_hash_table_contains(inputs->contents, key))
        g_hash_table_insert(inputs->contents, key, read_memory(inputs, id));
    return g_hash_table_lookup(inputs->contents, key);
}

static void add_upload(struct reading *reading, const struct call *launch, uint32_t memory,
                       const struct value *contents)
{
    struct call *upload = upload_add(reading, model_object(reading->model, memory)->maker,
                                     call_value(launch, MEANS_QUEUE)->object, value_copy(contents),
                                     launch->began - 1, launch->thread);
    upload->ended = upload->began;
    upload->callback = launch->callback;
    upload->is_added = true;

    reading_note(reading, "Inputs of the launch at fault were read after the fault, as their "
                          "history is not exact. Uploads that the application did not make "
                          "hold them.");
}

static void upload_lost_inputs(struct late_inputs *inputs, struct exactness_flow *flow,
                               const struct call *launch)
{
    struct reading *reading = inputs->reading;
    struct id_list lost = exactness_flow_lost_inputs(flow, launch);
    FOR_EACH (memory, lost) {
        /* An upload must not name a buffer that only the kernel still holds. */
        bool is_live = model_is_live(reading->model, *memory, launch->began);
        const struct value *contents = is_live ? contents_of(inputs, *memory) : NULL;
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
    return !name || g_strcmp0(call_kernel_name(trace, launch), name) == 0;
}

static bool has_inexact_data(const struct reading *reading)
{
    FOR_EACH (step, reading->steps) {
        if (call_exactness(step->call) != DATA_EXACT)
            return true;
    }
    return false;
}

void late_inputs_add(struct reading *reading, const struct stack *stack)
{
    if ((reading->file->journal->flags & JOURNAL_NO_DATA) || !has_inexact_data(reading))
        return;

    /* The model must know the host's regions, which have only just been placed. */
    reading_index(reading);
    g_autofree char *kernel = running_kernel(stack);
    g_autoptr(GHashTable) contents = g_hash_table_new_full(NULL, NULL, NULL, free_value);
    AUTO(exactness_flow) flow = exactness_flow_new(reading->model);
    struct late_inputs inputs = {.reading = reading, .contents = contents};

    for (size_t i = 0, count = reading->steps.count; i < count; i++) {
        struct step step = reading->steps.items[i];
        if (step.may_be_running && launches(reading->trace, step.call, kernel))
            upload_lost_inputs(&inputs, flow, step.call);
        exactness_flow_add(flow, step.call);
    }
}
