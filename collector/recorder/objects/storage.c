#include "collector/recorder/objects/storage.h"

#include "collector/recorder/capture.h"
#include "collector/recorder/journal/copy_budget.h"
#include "collector/recorder/journal/log.h"
#include "collector/recorder/journal/pending_record.h"

enum {
    /* What a map and its unmap cost, in the bytes of the copy budget. */
    MAP_OVERHEAD = 32 * KIB,
};

PER_JOURNAL bool storage_follows_commands;
static PER_JOURNAL atomic_bool wanted;

void storage_want(struct live_object *object)
{
    struct memory_state *memory = object ? &object->memory.whole->memory : NULL;
    if (!memory || memory->has_storage || memory->host || !memory->is_mappable)
        return;

    memory->wants_storage = true;
    wanted = true;
    log_wants_tending = true;
}

void storage_note_loss(void)
{
    storage_follows_commands = true;
}

void storage_offer(struct live_object *whole)
{
    whole->memory.is_offered = true;
    if (!whole->memory.host && copy_budget_take(FOR_ADDRESSES, MAP_OVERHEAD))
        storage_want(whole);
}

bool storage_is_wanted(void)
{
    return wanted;
}

/* The caller lets go of it. */
static struct live_object *next_wanting(uint64_t queue_handle)
{
    LOCK_SCOPE;
    const struct live_object *queue = objects_find_live(queue_handle, OBJECT_QUEUE);
    bool others_want = false;

    FOR_EACH_OBJECT (buffer, OBJECT_MEM) {
        if (!buffer->memory.wants_storage || buffer->references == 0)
            continue;
        if (!queue || buffer->context != queue->context) {
            others_want = true;
            continue;
        }

        buffer->memory.wants_storage = false;
        buffer->memory.has_storage = true;
        if (queue->queue.on_cpu) {
            object_hold(buffer);
            return buffer;
        }
    }

    wanted = others_want;
    return NULL;
}

static void note_address(struct live_object *buffer, const void *address)
{
    const uint64_t words[STORAGE_WORDS] = {buffer->handle, (uint64_t)address};
    uint64_t space[sizeof(struct journal_record) / sizeof(uint64_t) + STORAGE_WORDS];
    struct journal_record *record = record_start(space, RECORD_STORAGE, words, STORAGE_WORDS);

    LOCK_SCOPE;
    record->began = session_tick();
    record->ended = record->began + 1;
    struct saved_call *saved = address ? saved_call_new(record, NULL) : NULL;
    if (saved) {
        saved->next = buffer->calls;
        buffer->calls = saved;
        log_append(record);
    }
    object_let_go(buffer);
}

void storage_find(uint64_t queue)
{
    for (struct live_object *buffer; (buffer = next_wanting(queue));)
        note_address(buffer, api_captures[buffer->api]->find_storage(queue, buffer));
}
