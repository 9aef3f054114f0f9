/*
 * Notes what the application changes about its process that a driver depends on: drivers' settings
 * in the environment, and the floating-point mode. They lie outside the log, so checkpoints keep
 * them.
 */
#pragma once

#include "collector/recorder/journal/pending_record.h"

/* Once a call has begun. `sets_up` tells that a driver may start, or start threads, in it. */
void host_changes_look(const struct pending_record *pending, bool sets_up);

/* Under the lock. */
void host_changes_add(struct journal_change change);
