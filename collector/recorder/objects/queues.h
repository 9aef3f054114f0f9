/* Which queues may have unfinished commands, and which memory those use. It all needs the lock. */
#pragma once

#include "collector/recorder/journal/threads.h"
#include "collector/recorder/objects/objects.h"

/* After a command was accepted. They give the queue, or NULL where it is unknown. */
struct live_object *queues_note_command(const struct journal_record *record, uint64_t event);
struct live_object *queues_note_launch(uint64_t handle, uint64_t kernel, uint64_t began,
                                       uint64_t event);

static inline void queue_mark_busy(struct queue_state *queue, uint64_t began, uint64_t event)
{
    queue->has_earlier_work = queue->busy;
    queue->busy = true;
    queue->last_command = began;
    queue->last_event = event;
}

/* As queues_note_launch(), in a ROUTINE_LOCK_SCOPE. One like the last needs no search of objects.
 */
static inline struct live_object *queues_note_launch_after(struct noted_launch *last,
                                                           uint64_t handle, uint64_t kernel,
                                                           uint64_t began, uint64_t event)
{
    if (last->handle == handle && last->kernel == kernel && last->lock_uses == lock_uses &&
        last->queue) {
        queue_mark_busy(&last->queue->queue, began, event);
        return last->queue;
    }

    struct live_object *queue = queues_note_launch(handle, kernel, began, event);
    *last = (struct noted_launch){handle, kernel, lock_uses, queue};
    return queue;
}

/* After a function outside the API table was given what may be a queue. */
void queues_note_foreign_call(uint64_t handle, uint64_t began);

/* After a call that waits has succeeded. */
void queues_note_wait(const struct journal_record *record);

bool queue_is_idle(const struct live_object *queue);

/* Whether a checkpoint would now have to hold the host up until a device has done its work. */
bool queues_would_block_reads(bool may_wait_a_little);

/* The live queue that last used the memory, or NULL. */
struct live_object *queue_of_memory(const struct live_object *memory);

/* While one is unset, a command of our own could wait for ever. */
void queues_count_user_events(int change);
bool queues_have_user_events(void);
