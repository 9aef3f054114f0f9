#include "collector/recorder/calls/watch.h"

#include "collector/recorder/capture.h"
#include "collector/recorder/journal/log.h"

enum {
    ALWAYS_WATCHED = 256, /* the first commands, so that a short program's window is one launch */
    STRIDE_NANOSECONDS = 500 * 1000,
    LONGEST_STRIDE = 127,
};

static PER_JOURNAL atomic_uint watched;
static PER_JOURNAL unsigned ring_position;

static uint32_t next_stride(struct thread *thread)
{
    uint64_t now = session_time();
    uint64_t per_command = (now - thread->watched_at) / (thread->stride ? thread->stride : 1);
    thread->watched_at = now;

    if (watched < ALWAYS_WATCHED) {
        watched++;
        return 1;
    }

    /* An odd stride does not keep meeting the same one of two queues that are used in turn. */
    uint64_t stride = STRIDE_NANOSECONDS / (per_command + 1) | 1;
    return stride < LONGEST_STRIDE ? stride : LONGEST_STRIDE;
}

/* On NVIDIA's driver even one callback in a hundred launches slows them all by half. */
static bool callbacks_are_cheap(uint64_t handle)
{
    LOCK_SCOPE;
    const struct live_object *queue = objects_find(handle, OBJECT_QUEUE);
    return queue && (queue->queue.on_cpu || queue->queue.marks_progress);
}

bool watch_ends_stride(struct thread *thread, uint64_t queue)
{
    thread->unwatched = 0;
    thread->stride = next_stride(thread);
    log_wants_tending = true;
    return callbacks_are_cheap(queue);
}

unsigned watch_slot(const struct live_object *queue)
{
    if (queue && !queue->queue.out_of_order)
        return queue->serial % JOURNAL_QUEUE_SLOTS;
    return JOURNAL_QUEUE_SLOTS + ring_position++ % (JOURNAL_COMPLETIONS - JOURNAL_QUEUE_SLOTS);
}

void watch_note_end(uint64_t ticket, bool has_completed)
{
    struct journal *journal = session.journal;
    if (!journal)
        return;

    /* Callbacks may come in any order. */
    uint64_t began = ticket / JOURNAL_COMPLETIONS;
    _Atomic uint64_t *slot = &journal->completions[ticket % JOURNAL_COMPLETIONS];
    uint64_t latest = *slot;
    while (has_completed && latest < began && !atomic_compare_exchange_weak(slot, &latest, began))
        continue;

    watch_work_ends();
}

void watch_command(const struct journal_record *record, uint64_t event, bool is_ours, unsigned slot)
{
    uint64_t ticket = record->began * JOURNAL_COMPLETIONS + slot;
    if (!event || !capture_of(record)->watch(event, ticket, is_ours))
        watch_work_ends();
}
