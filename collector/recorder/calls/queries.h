/*
 * Queries change nothing, and some programs make millions a second. So one is only staged, and gets
 * to the log if it fails, names a dead object, or shows the host that a command has finished.
 */
#pragma once

#include "collector/recorder/calls/calls.h"

/* For the few queries that mean more to the recorder. */
struct query_steps {
    void (*attach)(struct pending_record *pending);      /* before it is forwarded; or NULL */
    void (*note_answer)(struct pending_record *pending); /* after it has succeeded */
};

/* For a thread that has entered, and leaves it. `steps` is NULL for an ordinary query. */
uint64_t queries_record(struct thread *thread, const struct invocation *call,
                        const struct query_steps *steps);

/* From `note_answer`, for an event's state. `status` is that of a command that has ended. */
void queries_note_poll(struct pending_record *pending, uint64_t event, bool has_ended, int status);
