#include "runner/worker_job.h"

#include "core/base/paths.h"

struct error *worker_prepare_job(const char *mode, const struct trace *trace,
                                 const struct device *device, const struct replay_options *options,
                                 struct sandbox_job *job)
{
    TRY(device_prepare_job(device, trace, job));
    for (const char *const *setting = options->environment; setting && *setting; setting++)
        string_list_add(&job->environment, "%s", *setting);

    job->trusted = options->trusted;
    job->stack_limit = options->stack_limit;

    *list_add(&job->readable) = path_of_helper("worker");
    *list_add(&job->readable) = path_of_helper("inspector");
    *list_add(&job->command) = path_of_helper("worker");
    string_list_add(&job->command, "%s", mode);
    string_list_add(&job->command, "%d", device->index);
    return NULL;
}
