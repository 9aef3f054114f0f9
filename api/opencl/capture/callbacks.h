/* The typed functions that a driver calls back. See collector/recorder/capture.h. */
#pragma once

#include "core/journal/record.h"

void callbacks_interpose(const struct journal_record *record, int position, uint64_t *words);
bool callbacks_watch(uint64_t event, uint64_t ticket, bool is_ours);
