#include "runner/script/snapshots.h"

#include "core/trace/api_model.h"
#include "runner/apis/replay.h"

#define DEFAULT_CONTENTS_LIMIT ((uint64_t)2 << 30)

static int compare_request(const void *number, const void *request)
{
    uint64_t wanted = *(const uint64_t *)number;
    uint64_t found = ((const struct snapshot_request *)request)->number;
    return (wanted > found) - (wanted < found);
}

const struct snapshot_request *snapshots_request_for(const struct script_builder *builder,
                                                     const struct call *call)
{
    /* Waiting might never end inside a callback, or behind a user event. */
    const struct snapshot_request_list *requests = &builder->options->snapshots;
    if (requests->count == 0 || call->status != 0 || call->callback ||
        !builder_object(builder, call_value(call, MEANS_QUEUE)->object) ||
        model_has_unset_events(builder->model, call->began))
        return NULL;

    return bsearch(&call->began, requests->items, requests->count, sizeof *requests->items,
                   compare_request);
}

/* ---- Single copies */

static bool is_device_memory(const struct script_object *memory)
{
    return memory && memory->size > 0 &&
           (memory->object->kind == OBJECT_MEM || memory->object->kind == OBJECT_SVM);
}

/* A sub-buffer keeps a buffer that the application has released. */
static struct script_object *usable_memory(const struct script_builder *builder, uint32_t id,
                                           uint64_t number)
{
    struct script_object *memory = builder_object(builder, id);
    bool exists = model_is_live(builder->model, id, number) ||
                  model_is_kept_alive(builder->model, id, number);
    return exists && is_device_memory(memory) ? memory : NULL;
}

/* Gives the memory a `last_read`, unless there is no room left for its contents. */
static void add_read(struct script_builder *builder, struct script_object *memory,
                     const struct script_object *queue)
{
    struct script_header *header = &builder->script.header;
    uint64_t limit = builder->options->contents_limit ?: DEFAULT_CONTENTS_LIMIT;
    if (memory->last_read || memory->size > limit - header->contents_size)
        return;

    struct operand target = {.kind = OPERAND_CONTENTS, .number = header->contents_size};
    device_replay(builder->device)->copy_memory(builder, memory, queue, COPY_TO_HOST, &target);
    *list_add(&builder->reads) =
        (struct script_read){builder->script.steps.count - 1, target.number, memory->size};
    memory->last_read = builder->reads.count;
    header->contents_size += memory->size;
}

static void add_write(struct script_builder *builder, struct script_object *memory,
                      const struct script_object *queue, GBytes *bytes)
{
    if (memory->last_written == bytes || g_bytes_get_size(bytes) != memory->size)
        return;

    struct operand source = script_put_bytes(&builder->script, bytes, 0);
    device_replay(builder->device)->copy_memory(builder, memory, queue, COPY_TO_DEVICE, &source);
    builder->script.steps.items[builder->script.steps.count - 1].must_succeed = true;
    memory->last_written = bytes;
    memory->last_read = 0;
}

static void add_snapshot(struct script_builder *builder, struct script_object *memory,
                         const struct script_object *queue, struct script_snapshot snapshot)
{
    add_read(builder, memory, queue);
    if (!memory->last_read)
        return;

    snapshot.object = memory->object->id;
    snapshot.read = memory->last_read - 1;
    *list_add(&builder->snapshots) = snapshot;
}

/* ---- Around a call */

static const struct script_object *queue_of(const struct script_builder *builder,
                                            const struct call *call)
{
    return builder_object(builder, call_value(call, MEANS_QUEUE)->object);
}

static void finish_all_queues(struct script_builder *builder, const struct call *call)
{
    FOR_EACH (id, builder->busy_queues) {
        if (model_is_live(builder->model, *id, call->began))
            builder_finish_queue(builder, builder_object(builder, *id));
    }
    g_free(TAKE(builder->busy_queues).items);
}

void snapshots_add_before(struct script_builder *builder, const struct call *call,
                          const struct snapshot_request *request)
{
    finish_all_queues(builder, call);
    FOR_EACH (input, request->inputs) {
        struct script_object *memory = usable_memory(builder, input->object, call->began);
        if (memory)
            add_write(builder, memory, queue_of(builder, call), input->bytes);
    }
    if (!request->reads_before)
        return;

    SCOPED(id_list) reached = model_device_memory(builder->model, call);
    FOR_EACH (id, reached) {
        struct script_object *memory = usable_memory(builder, *id, call->began);
        if (memory)
            add_snapshot(builder, memory, queue_of(builder, call),
                         (struct script_snapshot){.number = call->began});
    }
}

void snapshots_add_after(struct script_builder *builder, const struct call *call,
                         const struct snapshot_request *request)
{
    if (request->outputs.count > 0)
        finish_all_queues(builder, call);

    FOR_EACH (id, request->outputs) {
        struct script_object *memory = usable_memory(builder, *id, call->began);
        if (memory)
            add_snapshot(builder, memory, queue_of(builder, call),
                         (struct script_snapshot){.number = call->began, .is_after = true});
    }
}

/* ---- What stays known between calls */

static void forget_contents(struct script_builder *builder, uint32_t id)
{
    struct script_object *memory = builder_object(builder, id);
    if (memory) {
        memory->last_read = 0;
        memory->last_written = NULL;
    }
}

static bool only_reads(const struct script_builder *builder, const struct call *call, uint32_t id)
{
    SCOPED(access_list) accesses = model_accesses(builder->model, call);
    FOR_EACH (access, accesses) {
        if (access->whole == id && access->writes)
            return false;
    }
    return !call_has(call, EFFECT_LAUNCH) || trace_object_kind(builder->trace, id) != OBJECT_SVM;
}

void snapshots_note_call(struct script_builder *builder, const struct call *call,
                         const struct snapshot_request *request)
{
    if (builder->options->snapshots.count == 0)
        return;

    uint32_t queue = call_value(call, MEANS_QUEUE)->object;
    if (call_has(call, EFFECT_ENQUEUE) && builder_object(builder, queue))
        id_list_include(&builder->busy_queues, queue);

    if (request && request->outputs.count > 0) {
        FOR_EACH (id, request->outputs)
            forget_contents(builder, *id);
    } else if (call_has(call, EFFECT_HOST | EFFECT_UNMAP | EFFECT_UNREPLAYABLE)) {
        /* The host's stores reach a buffer by its mappings, and by the memory that it adopted. */
        FOR_EACH (memory, builder->objects)
            forget_contents(builder, memory->object->id);
    } else if (call_has(call, EFFECT_ENQUEUE)) {
        SCOPED(id_list) reached = model_device_memory(builder->model, call);
        FOR_EACH (id, reached) {
            if (!only_reads(builder, call, *id))
                forget_contents(builder, *id);
        }
    }
}

void snapshots_add_last(struct script_builder *builder)
{
    FOR_EACH (memory, builder->objects) {
        uint32_t id = memory->object->id;
        forget_contents(builder, id);
        if (is_device_memory(memory) && model_is_live(builder->model, id, UINT64_MAX) &&
            (api_models[builder->device->api]->has_one_address_space ||
             builder_object(builder, model_object(builder->model, id)->context)))
            add_snapshot(builder, memory, NULL, (struct script_snapshot){0});
    }
}
