/* Puts a report together from a journal and from what is left of its process. */
#pragma once

#include "collector/handler/reader/journal_file.h"
#include "core/report/report.h"
#include "stack/threads.h"

/* The process waits on the fault that it saved in the journal. */
struct report *assemble_fault(const struct journal_file *file,
                              const struct stopped_threads *stopped);

/* The process lives, and no command has completed for that long. */
struct report *assemble_hang(const struct journal_file *file, const struct stopped_threads *stopped,
                             double seconds);

/* The process has ended with that wait status, and no handler made a report. */
struct report *assemble_death(const struct journal_file *file, int status);
