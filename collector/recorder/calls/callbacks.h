/* Stands between a driver and the application's callbacks, to know which calls are made in one. */
#pragma once

#include "collector/recorder/journal/session.h"

/* Replaces the callback at `position` of `words`, and the user data after it. */
void callbacks_interpose(const struct journal_record *record, int position, uint64_t *words);

/* Under the lock. Whether the callback of an event or a destructor is still to come. */
bool callbacks_are_pending(void);
