/* Puts a report together from a journal and from what is left of its process. */
#pragma once

#include "collector/handler/journal_file.h"
#include "collector/stack/threads.h"
#include "core/report.h"

/* A text field of a journal as a new string; NULL where it is empty. */
#define JOURNAL_TEXT(field) ((field)[0] ? g_strndup(field, sizeof(field)) : NULL)

/* The process waits on the fault that it saved in the journal. */
struct report *assemble_fault(const struct journal_file *file,
                              const struct stopped_threads *stopped);

/* The process lives, and no command has completed for that long. */
struct report *assemble_hang(const struct journal_file *file, const struct stopped_threads *stopped,
                             double seconds);

/* The process has ended with that wait status, and no handler made a report. */
struct report *assemble_death(const struct journal_file *file, int status);
