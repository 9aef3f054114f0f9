/*
 * One job on one node of a farm. It fetches its report and posts its findings over HTTP, with the
 * server and the job's token from the environment, and keeps nothing on the node.
 */
#pragma once

#include "db/jobs.h"

/* A failure is also told to the server, as the job's progress. */
MUST_CHECK struct error *node_do_job(int64_t id, enum job_kind kind, const char *device);
