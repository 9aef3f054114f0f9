#include "collector/recorder/objects/queues.h"

#include "collector/recorder/journal/layouts.h"
#include "collector/recorder/objects/bindings.h"
#include "collector/recorder/objects/storage.h"

static PER_JOURNAL int unset_user_events;

static void use_memory(struct live_object *object, void *context)
{
    const struct live_object *queue = context;
    struct memory_state *memory = &object->memory;

    if (memory->queue != queue->serial) {
        /* This is no routine step, as other launches have been noted with the earlier queue. */
        LOCK_SCOPE;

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

void queues_note_foreign_call(uint64_t handle, uint64_t began)
{
    struct live_object *queue = objects_find_live(handle, OBJECT_QUEUE);
    if (queue)
        queue_mark_busy(&queue->queue, began, 0);
}

struct live_object *queues_note_launch(uint64_t handle, uint64_t kernel, uint64_t began,
                                       uint64_t event)
{
    struct live_object *queue = objects_find(handle, OBJECT_QUEUE);
    if (queue) {
        queue_mark_busy(&queue->queue, began, event);
        bindings_visit_memory(objects_find(kernel, OBJECT_KERNEL), use_memory, queue);
    }
    return queue;
}

struct live_object *queues_note_command(const struct journal_record *record, uint64_t event)
{
    const struct layout *layout = &layouts[record->call];
    uint64_t handle = record->words[layout->queue];
    if (record_has(record, EFFECT_LAUNCH))
        return queues_note_launch(handle, record->words[layout->kernel], record->began, event);

    struct live_object *queue = objects_find(handle, OBJECT_QUEUE);
    if (queue) {
        queue_mark_busy(&queue->queue, record->began, event);
        use_arguments(record, queue);
    }
    return queue;
}

static bool ends_with_last_command(const struct queue_state *queue)
{
    return !queue->out_of_order || !queue->has_earlier_work;
}

static void note_finished_event(uint64_t event)
{
    FOR_EACH_OBJECT (queue, OBJECT_QUEUE) {
        if (queue->queue.last_event == event && ends_with_last_command(&queue->queue))
            queue->queue.busy = false;
    }
}

void queues_note_wait(const struct journal_record *record)
{
    if (record->call == CALL_hostPoll) {
        note_finished_event(record->words[hostPoll_event]);
        return;
    }

    int position = layouts[record->call].queue;
    if (record->word_count == 0) {
        FOR_EACH_OBJECT (queue, OBJECT_QUEUE)
            queue->queue.busy &= queue->api != api_calls[record->call].api ||
                                 queue->queue.last_command > record->began;
        return;
    }
    if (position == API_NONE) {
        size_t size;
        const uint64_t *events =
            record_bytes(record, api_find_meaning(record->call, MEANS_WAIT_LIST), &size);
        for (size_t i = 0; i < size / sizeof *events; i++)
            note_finished_event(events[i]);
        return;
    }

    struct live_object *queue = objects_find(record->words[position], OBJECT_QUEUE);
    if (queue && queue->queue.last_command <= record->began &&
        (record_has(record, EFFECT_WAIT) || ends_with_last_command(&queue->queue)))
        queue->queue.busy = false;
}

bool queue_is_idle(const struct live_object *queue)
{
    uint64_t completed = session.journal->completions[queue->serial % JOURNAL_QUEUE_SLOTS];
    return !queue->queue.busy || completed == queue->queue.last_command;
}

/* It has passed all its marks but the last, so a wait for it is short. */
static bool is_keeping_up(const struct live_object *queue)
{
    uint64_t completed = session.journal->completions[queue->serial % JOURNAL_QUEUE_SLOTS];
    return queue->queue.marked_before && completed >= queue->queue.marked_before;
}

bool queues_would_block_reads(bool may_wait_a_little)
{
    FOR_EACH_OBJECT (queue, OBJECT_QUEUE) {
        if (queue->queue.reads_block && queue->references > 0 && !queue_is_idle(queue) &&
            !(may_wait_a_little && is_keeping_up(queue)))
            return true;
    }
    return false;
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
