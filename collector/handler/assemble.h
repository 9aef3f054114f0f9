/* Puts a report together from a journal and from what is left of its process. */
#pragma once

#include "collector/handler/reader/journal_file.h"
#include "stack/inspect.h"

/* The process waits on the fault that it saved in the journal. */
struct report *assemble_fault(const struct journal_file *file,
                              const struct stopped_threads *stopped);

/* The process lives, and no command has completed for that long. */
struct report *assemble_hang(const struct journal_file *file, const struct stopped_threads *stopped,
                             double seconds);

/* The process waits in crashtool_report(). */
struct report *assemble_request(const struct journal_file *file,
                                const struct stopped_threads *stopped);

/* Of a run in which nothing is known to have gone wrong, once it has ended. */
struct report *assemble_run(const struct journal_file *file, int exit_status);

/* NULL unless a failed call is why the process ends so. `process` is 0 for one that has ended. */
struct report *assemble_failure(const struct journal_file *file, int process, int exit_status);

/* The process has ended with that wait status, and no handler made a report. */
struct report *assemble_death(const struct journal_file *file, int status);

/* The request has the core that held the journal. The id is NULL unless a handler chose one. */
struct report *assemble_core(const struct journal_file *file, struct inspection_request request);
