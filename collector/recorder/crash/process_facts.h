/* Ties a journal to this process: its facts go in, and its supervisor is told. SIGNAL-SAFE. */
#pragma once

#include "collector/recorder/crash/watched.h"

/* Returns whether a `crashtool run` watches the process. */
bool process_adopt_journal(const struct crash_journal *journal);

/* An empty journal, for a forked child that faults before any OpenCL call of its own. */
void process_start_bare_journal(void);
