/* A recorded process as one rank of a job that MPI or a scheduler has started. */
#pragma once

#include "core/journal/crash.h"

/* NULLs for a process that is no rank. */
struct parallel_job {
    char *rank;
    char *name;   /* the scheduler's id, or else the launcher's; NULL where neither gives one */
    char *launch; /* tells apart the runs within one scheduler's job too */
};

struct parallel_job parallel_job_of(const struct journal_crash *crash);
void parallel_job_clear(struct parallel_job *job);

/*
 * Whether this process is to tell the user of the topic: it is no rank, or the first of its job to
 * ask, among those that share the home. Ask just before printing.
 */
bool parallel_job_claim(const struct parallel_job *job, const char *topic);

/* Says that a rank has crashed, after which its launcher kills the others. */
void parallel_job_note_crash(const struct parallel_job *job);
bool parallel_job_has_crashed(const struct parallel_job *job);
