/* Follows what each call does to the table of objects. Everything here needs the lock. */
#pragma once

#include "collector/recorder/journal/pending_record.h"
#include "collector/recorder/objects/objects.h"

/* What a call ends is struck out before it is forwarded: another thread may get the address. */
void tracking_before(const struct journal_record *record);

/* After a call has succeeded, or has made an object all the same. */
void tracking_after(struct pending_record *pending, const uint64_t *words);

/* Whether the application still holds every object that the call names. */
bool tracking_handles_are_live(const struct journal_record *record);

/* Its effects may last, so each function's first call goes into every checkpoint. */
void tracking_keep_foreign_call(const struct journal_record *record);
