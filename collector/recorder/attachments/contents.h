/* Keeps the bytes that an application hands to a driver, as far as room and time allow. */
#pragma once

#include "collector/recorder/journal/pending_record.h"

/* Attaches the bytes, or else their size and a sample, or else that they are unreadable. */
void contents_attach(struct pending_record *pending, int subject, const void *pointer, size_t size);

/*
 * A large copy that contents_attach() has left running. Until it is finished the record has only a
 * sample, by which a reader finds the bytes in the process.
 */
struct late_copy {
    struct journal_data *data; /* NULL where there is none */
    uint64_t offset;
};

/* After the call, where the record's `late` has data. */
void contents_finish(struct pending_record *pending);
