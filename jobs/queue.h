/*
 * Works through the jobs of db/jobs.h on a thread of its own. It queues triage for each new bucket
 * and replays for each new device or driver, retries what is lost, and goes on where the last run
 * stopped. One queue at most may work on a home.
 */
#pragma once

#include "jobs/executor.h"

enum {
    JOB_MOST_ATTEMPTS = 3
};

/* Is told, on the queue's thread, what an operator would want in a log. */
typedef void queue_logger(const char *format, ...) G_GNUC_PRINTF(1, 2);

struct queue;

/* The executor must outlast the queue. */
MUST_CHECK struct error *queue_start(struct executor *executor, queue_logger *log,
                                     struct queue **queue);

/* Spares a new or cancelled job the wait for the queue's next look. */
void queue_wake(struct queue *queue);

/* Jobs that cannot go on without this process are stopped, and queued for the next run. */
void queue_free(struct queue *queue);
DEFINE_AUTO(queue)
