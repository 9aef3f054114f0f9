#include "runner/replay_once.h"

#include <sys/socket.h>

#include "core/base/files.h"
#include "core/base/scratch.h"
#include "runner/apis/checker.h"
#include "runner/apis/replay.h"
#include "runner/result/result.h"
#include "runner/script/translate.h"
#include "runner/worker_job.h"

/* In seconds. */
enum {
    DEFAULT_TIME_LIMIT = 600,
    CHECKER_TIME_LIMIT = 60,
    START_TIME_LIMIT = 120,
    STOP_TIME_LIMIT = 30,
};

static const double look_seconds = 0.02; /* between two looks at what the checker has printed */

struct warm_worker {
    struct device device;
    bool is_warm;

    /* Of the worker, while one runs. */
    char *settings;
    struct scratch *scratch;
    struct sandbox *sandbox;
    int control;
    struct worker_files files;
};

static void stop_worker(struct warm_worker *worker)
{
    g_clear_pointer(&worker->sandbox, sandbox_free);
    g_clear_pointer(&worker->scratch, scratch_free);
    g_clear_pointer(&worker->settings, g_free);
    descriptor_close(&worker->control);
}

/* All that a running worker cannot change. */
static char *settings_of(const struct script_builder *builder)
{
    const struct replay_options *options = builder->options;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%d %" G_GUINT64_FORMAT, options->trusted, options->stack_limit);
    FOR_EACH (setting, builder->trace->environment)
        g_string_append_printf(text, "\n%s=%s", setting->name ?: "", setting->value ?: "");

    SCOPED(string_list) chosen = worker_settings(builder->device, options);
    FOR_EACH (setting, chosen)
        g_string_append_printf(text, "\n%s", *setting);
    return g_string_free(text, FALSE);
}

static bool command(const struct warm_worker *worker, char byte)
{
    return send(worker->control, &byte, 1, MSG_NOSIGNAL) == 1;
}

/* SANDBOX_READABLE stands for an answer. */
static enum sandbox_event await_answer(const struct warm_worker *worker, double seconds,
                                       const atomic_bool *cancel)
{
    char answer;
    enum sandbox_event event = sandbox_wait(worker->sandbox, worker->control, seconds, cancel);
    if (event == SANDBOX_READABLE && recv(worker->control, &answer, 1, MSG_DONTWAIT) != 1)
        return SANDBOX_ENDED;
    return event;
}

static struct error *worker_failure(const struct warm_worker *worker)
{
    g_autofree char *output = sandbox_take_output(worker->sandbox);
    g_autofree char *reason = output_last_line(output);
    return error_new(ERROR_FAILED, "the worker for %s stopped%s%s", worker->device.name,
                     *reason ? ": " : "", reason);
}

static struct error *start_worker(struct warm_worker *worker, const struct script_builder *builder)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_from_errno("cannot make a socket");
    worker->control = ends[0];
    AUTO_FD theirs = ends[1];

    TRY(scratch_new(&worker->scratch));
    const struct worker_files *files = &worker->files;
    const int descriptors[] = {files->script, files->progress, files->inspection, theirs};
    SCOPED(sandbox_job) job = {
        .folder = worker->scratch->path,
        .descriptors = descriptors,
        .descriptor_count = G_N_ELEMENTS(descriptors),
    };
    TRY(worker_prepare_job(worker->is_warm ? "warm" : "fresh", builder->trace, &worker->device,
                           builder->options, &job));
    if (worker->is_warm)
        string_list_add(&job.environment, "%s",
                        device_replay(&worker->device)->fork_setting(&worker->device));
    return sandbox_start(&job, &worker->sandbox);
}

/* A worker answers once when it is ready. */
static struct error *ensure_worker(struct warm_worker *worker, const struct script_builder *builder)
{
    g_autofree char *settings = settings_of(builder);
    if (g_strcmp0(settings, worker->settings) == 0 &&
        sandbox_wait(worker->sandbox, -1, 0, NULL) == SANDBOX_TIMED_OUT)
        return NULL;

    stop_worker(worker);
    TRY(start_worker(worker, builder));
    if (await_answer(worker, START_TIME_LIMIT, NULL) != SANDBOX_READABLE)
        return worker_failure(worker);

    g_free(sandbox_take_output(worker->sandbox));
    worker->settings = g_steal_pointer(&settings);
    return NULL;
}

static double time_limit(const struct warm_worker *worker, const struct replay_options *options)
{
    if (options->time_limit > 0)
        return options->time_limit;
    return device_is_checker(&worker->device) ? CHECKER_TIME_LIMIT : DEFAULT_TIME_LIMIT;
}

static bool has_told_all_accesses(const struct warm_worker *worker)
{
    SCOPED(checker_finding_list) findings =
        api_checkers[worker->device.api]->parse(sandbox_output(worker->sandbox)->str);
    return findings.is_cut_off && findings.count > 0 && is_invalid_access(findings.items);
}

static enum sandbox_event await_replay(const struct warm_worker *worker,
                                       const struct replay_options *options)
{
    double limit = time_limit(worker, options);
    if (!options->overrun_patience || !device_is_checker(&worker->device))
        return await_answer(worker, limit, options->cancel);

    g_autoptr(GTimer) timer = g_timer_new();
    for (size_t seen = 0, read = 0; g_timer_elapsed(timer, NULL) < limit;) {
        enum sandbox_event event = await_answer(worker, look_seconds, options->cancel);
        if (event != SANDBOX_TIMED_OUT)
            return event;

        /* It is read once it has fallen silent. */
        size_t printed = sandbox_output(worker->sandbox)->len;
        if (printed == seen && printed != read && has_told_all_accesses(worker))
            return await_answer(worker, options->overrun_patience, options->cancel);
        read = printed == seen ? printed : read;
        seen = printed;
    }
    return SANDBOX_TIMED_OUT;
}

static struct error *run_script(struct warm_worker *worker, const struct script_builder *builder,
                                struct replay_result *result)
{
    TRY(worker_files_reset(&worker->files, &builder->script.header));
    TRY(ensure_worker(worker, builder));

    g_autoptr(GTimer) timer = g_timer_new();
    enum sandbox_event event =
        command(worker, COMMAND_REPLAY) ? await_replay(worker, builder->options) : SANDBOX_ENDED;
    bool timed_out = event == SANDBOX_TIMED_OUT;
    if ((timed_out || event == SANDBOX_CANCELLED) && command(worker, COMMAND_CANCEL))
        event = await_answer(worker, STOP_TIME_LIMIT, NULL);
    if (event != SANDBOX_READABLE)
        return worker_failure(worker);

    result->seconds = g_timer_elapsed(timer, NULL);
    result->output = sandbox_take_output(worker->sandbox);
    TRY(result_read(builder, &worker->files, result));
    if (device_replay(&worker->device)->describe_dump)
        result->dumped_place = device_replay(&worker->device)->describe_dump(worker->scratch->path);
    if (result->ending == ENDING_CANCELLED && timed_out)
        result->ending = ENDING_TIMED_OUT;
    if (result->ending == ENDING_TIMED_OUT)
        result->detail = g_strdup_printf("not finished after %.0f s", result->seconds);
    if (result->ending == ENDING_CANCELLED)
        result->detail = g_strdup("cancelled");
    return NULL;
}

static void end_unsupported(struct script_builder *builder, struct replay_result *result)
{
    result->ending = ENDING_UNSUPPORTED;
    result->detail = g_steal_pointer(&builder->lacking);
    result->output = g_strdup("");
    for (size_t i = 0; i < builder->original->calls.count; i++)
        list_add(&result->calls);
}

struct error *warm_worker_replay(struct warm_worker *worker, const struct trace *trace,
                                 const struct replay_options *options, struct replay_result *result)
{
    if (worker->device.problem)
        return error_new(ERROR_FAILED, "%s: %s", worker->device.name, worker->device.problem);
    if (worker->files.script < 0)
        TRY(worker_files_open(&worker->files));

    SCOPED(script_builder) builder = {0};
    TRY(script_translate(trace, &worker->device, options, worker->files.script, &builder));

    SCOPED(replay_result) replayed = {.left_out = TAKE(builder.left_out)};
    struct error *error = NULL;
    if (builder.lacking)
        end_unsupported(&builder, &replayed);
    else
        error = run_script(worker, &builder, &replayed);

    if (error || !worker->is_warm)
        stop_worker(worker);
    if (!error)
        *result = TAKE(replayed);
    return error;
}

struct warm_worker *warm_worker_new(const struct device *device)
{
    struct warm_worker *worker = g_new(struct warm_worker, 1);
    *worker = (struct warm_worker){
        .device = device_copy(device),
        .is_warm = device_replay(device)->fork_setting(device) != NULL,
        .control = -1,
        .files = {-1, -1, -1},
    };
    return worker;
}

void warm_worker_free(struct warm_worker *worker)
{
    if (!worker)
        return;

    stop_worker(worker);
    worker_files_clear(&worker->files);
    device_clear(&worker->device);
    g_free(worker);
}

struct error *replay_once(const struct trace *trace, const struct device *device,
                          const struct replay_options *options, struct replay_result *result)
{
    AUTO(warm_worker) worker = warm_worker_new(device);
    worker->is_warm = false;
    return warm_worker_replay(worker, trace, options, result);
}
