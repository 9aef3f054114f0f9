#include "collector/recorder/objects/queues.h"

#include "api/opencl/table/calls.h"
#include "collector/recorder/checkpoints/storage.h"
#include "collector/recorder/objects/bindings.h"
#include "collector/recorder/objects/devices.h"

static PER_JOURNAL int unset_user_events;

static cl_command_queue_properties flags_of(const struct journal_record *maker)
{
    if (maker->call == CALL_clCreateCommandQueue)
        return maker->words[clCreateCommandQueue_flags];

    size_t size;
    const uint64_t *words =
        record_bytes(maker, clCreateCommandQueueWithProperties_properties, &size);
    for (size_t i = 0; i + 1 < size / sizeof *words; i += 2) {
        if (words[i] == CL_QUEUE_PROPERTIES)
            return words[i + 1];
    }
    return 0;
}

void queues_describe(struct live_object *queue, const struct journal_record *maker)
{
    cl_command_queue_properties flags = flags_of(maker);
    queue->queue.out_of_order = flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    queue->queue.on_device = flags & CL_QUEUE_ON_DEVICE;
    queue->queue.on_cpu = devices_is_cpu(maker->words[clCreateCommandQueue_device]);
}

static void use_memory(struct live_object *object, void *context)
{
    const struct live_object *queue = context;
    struct memory_state *memory = &object->memory;

    if (memory->queue != queue->serial) {
        /* Nothing orders this command after the checkpoint's read on the other queue. */
        if (memory->copy)
            memory->copy->inexact = true;
        memory->queue = queue->serial;
    }

    memory->lent = true;
    if (storage_follows_commands && !memory->is_offered)
        storage_offer(object);
}

static void use_arguments(const struct journal_record *record, struct live_object *queue)
{
    const struct api_call *api = &api_calls[record->call];
    for (int i = 0; i < api->parameter_count; i++) {
        enum api_role role = api->parameters[i].role;
        struct live_object *object = NULL;

        if (role == ROLE_HANDLE && api->parameters[i].kind == OBJECT_MEM)
            object = objects_find(record->words[i], OBJECT_MEM);
        else if (role == ROLE_POINTER || role == ROLE_READ_POINTER || role == ROLE_WRITE_POINTER)
            object = objects_find_svm(record->words[i]);

        if (object) {
            use_memory(object->memory.whole, queue);
            object->memory.is_managed = true;
        }
    }
}

static void mark_busy(struct queue_state *queue, uint64_t began, uint64_t event)
{
    queue->busy = true;
    queue->last_command = began;
    queue->last_event = event;
}

void queues_note_foreign_call(uint64_t handle, uint64_t began)
{
    struct live_object *queue = objects_find_live(handle, OBJECT_QUEUE);
    if (queue)
        mark_busy(&queue->queue, began, 0);
}

struct live_object *queues_note_command(const struct journal_record *record, uint64_t event)
{
    struct live_object *queue = objects_find(record->words[0], OBJECT_QUEUE);
    if (!queue)
        return NULL;

    mark_busy(&queue->queue, record->began, event);
    if (api_calls[record->call].effects & EFFECT_LAUNCH)
        bindings_visit_memory(objects_find(record->words[clEnqueueTask_kernel], OBJECT_KERNEL),
                              use_memory, queue);
    else
        use_arguments(record, queue);
    return queue;
}

static void note_finished_event(uint64_t event)
{
    FOR_EACH_OBJECT (queue, OBJECT_QUEUE) {
        if (queue->queue.last_event == event && !queue->queue.out_of_order)
            queue->queue.busy = false;
    }
}

void queues_note_wait(const struct journal_record *record)
{
    if (record->call == CALL_hostPoll) {
        note_finished_event(record->words[hostPoll_event]);
        return;
    }

    if (record->call == CALL_clWaitForEvents) {
        size_t size;
        const uint64_t *events = record_bytes(record, clWaitForEvents_wait_list, &size);
        for (size_t i = 0; i < size / sizeof *events; i++)
            note_finished_event(events[i]);
        return;
    }

    struct live_object *queue = objects_find(record->words[0], OBJECT_QUEUE);
    if (queue && queue->queue.last_command <= record->began &&
        (record->call == CALL_clFinish || !queue->queue.out_of_order))
        queue->queue.busy = false;
}

bool queue_is_idle(const struct live_object *queue)
{
    uint64_t completed = session.journal->completions[queue->serial % JOURNAL_QUEUE_SLOTS];
    return !queue->queue.busy || completed == queue->queue.last_command;
}

struct live_object *queue_of_memory(const struct live_object *memory)
{
    FOR_EACH_OBJECT (queue, OBJECT_QUEUE) {
        if (queue->serial == memory->memory.queue && queue->references > 0)
            return queue;
    }
    return NULL;
}

void queues_count_user_events(int change)
{
    unset_user_events += change;
}

bool queues_have_user_events(void)
{
    return unset_user_events > 0;
}
