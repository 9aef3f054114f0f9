/*
 * Lets the journal show how far each queue has got, since thousands of launches may be queued
 * behind the one that faults. A callback on every command would cost too much, so fast ones are
 * watched in strides, which leaves a window of launches that may have been running.
 */
#pragma once

#include "collector/recorder/journal/threads.h"
#include "collector/recorder/objects/objects.h"

/* Whether the thread's next command, which does not block, is to be watched. */
bool watch_is_due(struct thread *thread, uint64_t queue);

/* Under the lock: where in the journal a completion on this queue goes. */
unsigned watch_slot(const struct live_object *queue);

/*
 * Asks for the callback of a command that was accepted. `words` are those that the driver got: an
 * event at `position` that the record does not have is the recorder's own, and is released.
 */
void watch_command(const struct journal_record *record, const uint64_t *words, int position,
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
