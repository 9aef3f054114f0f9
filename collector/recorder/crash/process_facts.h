/* Ties a journal to this process: its facts go in, and its supervisor is told. SIGNAL-SAFE. */
#pragma once

#include "collector/recorder/crash/watched.h"
#include "core/journal/journal.h"

/* Makes the file of a journal, all zeros, and maps it. NULL where that fails. */
struct journal *process_map_journal(size_t size, int *descriptor);

/* Returns whether a `crashtool run` watches the process. */
bool process_adopt_journal(const struct crash_journal *journal);

/* An empty journal, for a forked child that faults before any call of its own. */
void process_start_bare_journal(void);
