/* Looks up, when recording begins, what a signal handler and a report need of the process. */
#pragma once

#include "collector/recorder/crash/watched.h"

/* Fills `watched`, apart from its journal, and the journal's facts about the process. */
void surroundings_describe(struct journal_crash *crash);

/* Hands the journal to the `crashtool run` above this process. False where there is none. */
bool surroundings_tell_supervisor(int journal);

/* The absolute path of this library. */
const char *own_path(void);
