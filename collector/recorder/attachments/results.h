/*
 * In a whole run, keeps what the application reads back from the device, for `compare`. The bytes
 * are taken at the first wait after the read, before the application can have changed them.
 */
#pragma once

#include "collector/recorder/journal/pending_record.h"

/* Under the lock, for a call that has succeeded and is in the log. */
void results_note_call(const struct pending_record *pending, bool has_waited);
