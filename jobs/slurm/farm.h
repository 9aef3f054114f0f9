/* A lab of machines under Slurm, as its file describes it; see docs/reference/server.md. */
#pragma once

#include "jobs/executor.h"

struct farm_device {
    char *name;                 /* as in `crashtool devices` on its nodes */
    struct string_list options; /* for sbatch: they place a job on such a node */
};
DECLARE_SHAPE(farm_device)

struct farm {
    char *server;               /* its URL, as the nodes reach it */
    char *command;              /* crashtool on the nodes */
    char *ca_file;              /* or NULL */
    char *allow_http;           /* "yes", "no" or NULL */
    int64_t recheck_seconds;    /* see struct job_device */
    struct string_list options; /* for every sbatch */
    LIST_OF(struct farm_device) devices;
};
DECLARE_SHAPE(farm)

MUST_CHECK struct error *farm_read(const char *path, struct farm *farm);

/* Hands jobs to Slurm. The file is read again as it is needed, so a device can be added any time.
 */
MUST_CHECK struct error *farm_executor_new(const char *path, int slots, double time_limit,
                                           struct executor **executor);
