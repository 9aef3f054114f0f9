#include "runner/worker_job.h"

#include "core/base/paths.h"
#include "runner/apis/checker.h"

static void add_settings(struct string_list *list, const char *const *settings)
{
    for (; settings && *settings; settings++)
        string_list_add(list, "%s", *settings);
}

struct string_list worker_settings(const struct device *device,
                                   const struct replay_options *options)
{
    struct string_list settings = {0};
    if (options->one_thread)
        add_settings(&settings, device_one_thread(device));
    if (device_is_checker(device))
        api_checkers[device->api]->add_settings(options, &settings);
    add_settings(&settings, options->environment);
    return settings;
}

struct error *worker_prepare_job(const char *mode, const struct trace *trace,
                                 const struct device *device, const struct replay_options *options,
                                 struct sandbox_job *job)
{
    TRY(device_prepare_job(device, trace, job));
    SCOPED(string_list) settings = worker_settings(device, options);
    FOR_EACH (setting, settings)
        string_list_add(&job->environment, "%s", *setting);

    job->trusted = options->trusted;
    job->stack_limit = options->stack_limit;

    *list_add(&job->readable) = path_of_helper("worker");
    *list_add(&job->readable) = path_of_helper("inspector");
    *list_add(&job->command) = path_of_helper("worker");
    string_list_add(&job->command, "%s", mode);
    string_list_add(&job->command, "%d", device->api);
    string_list_add(&job->command, "%d", device->index);
    return NULL;
}
