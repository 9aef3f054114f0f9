#include "cli/verb.h"
#include "jobs/slurm/node.h"

static struct error *run_job(struct invocation *invocation)
{
    gint64 id = 0;
    int kind = name_index(job_kind_names, invocation->arguments[1]);
    if (!g_ascii_string_to_signed(invocation->arguments[0], 10, 1, INT64_MAX, &id, NULL) ||
        kind < 0)
        return error_new(ERROR_USAGE, "a job is given by its number, its kind and a device");
    return node_do_job(id, kind, invocation->arguments[2]);
}

const struct verb verb_job = {
    .name = "job",
    .arguments = "NUMBER KIND DEVICE",
    .summary = "do one of a server's jobs on this node; Slurm starts this",
    .example = "crashtool job 12 replay pocl",
    .least_arguments = 3,
    .most_arguments = 3,
    .hidden = true,
    .run = run_job,
};
