/*
 * Lets the journal show how far each queue has got, since thousands of launches may be queued
 * behind the one that faults. A callback on every command would cost too much, so fast ones are
 * watched in strides, which leaves a window of launches that may have been running.
 */
#pragma once

#include "collector/recorder/journal/threads.h"
#include "collector/recorder/objects/objects.h"

/* For the function below. */
bool watch_ends_stride(struct thread *thread, uint64_t queue);

/* Whether the thread's next command, which does not block, is to be watched. */
static inline bool watch_is_due(struct thread *thread, uint64_t queue)
{
    return (++thread->unwatched >= thread->stride && watch_ends_stride(thread, queue)) ||
           session.counts_work || session.exact;
}

/* Under the lock: where in the journal a completion on this queue goes. */
unsigned watch_slot(const struct live_object *queue);

/* Asks for the callback of a command that was accepted, and releases its event if that is ours. */
void watch_command(const struct journal_record *record, uint64_t event, bool is_ours,
                   unsigned slot);

/* From the driver's callback, when a watched command has completed or failed. */
void watch_note_end(uint64_t ticket, bool has_completed);

/* These count for the hang watcher, if there is one. A watched command counts its own end. */
static inline void watch_work_begins(void)
{
    if (session.counts_work)
        session.journal->work_begun++;
}

static inline void watch_work_ends(void)
{
    if (session.counts_work)
        session.journal->work_done++;
}
