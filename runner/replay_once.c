#include "runner/replay_once.h"

#include <sys/socket.h>

#include "core/base/files.h"
#include "runner/result/result.h"
#include "runner/script/arena.h"
#include "runner/worker_job.h"

/* In seconds. */
enum {
    DEFAULT_TIME_LIMIT = 600,
    CHECKER_TIME_LIMIT = 60,
    START_TIME_LIMIT = 120,
    STOP_TIME_LIMIT = 30,
};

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

void replay_result_clear(struct replay_result *result)
{
    g_free(result->detail);
    fault_clear(&result->fault);
    stack_clear(&result->stack);
    g_free(result->calls.items);
    g_free(result->output);
    g_free(result->build_log);
    checker_finding_list_clear(&result->checker_findings);
    string_list_clear(&result->left_out);
    g_free(result->placements.items);
    FOR_EACH (contents, result->contents)
        g_bytes_unref(contents->bytes);
    g_free(result->contents.items);
    *result = (struct replay_result){0};
}

const struct placement *replay_placement(const struct replay_result *result, uint32_t object)
{
    for (size_t i = 0; result && i < result->placements.count; i++) {
        if (result->placements.items[i].object == object)
            return &result->placements.items[i];
    }
    return NULL;
}

GBytes *replay_contents(const struct replay_result *result, uint32_t object)
{
    for (size_t i = 0; result && i < result->contents.count; i++) {
        if (result->contents.items[i].object == object)
            return result->contents.items[i].bytes;
    }
    return NULL;
}

static uint64_t distance(const struct placement *placement, uint64_t address)
{
    if (address < placement->address)
        return placement->address - address;
    uint64_t offset = address - placement->address;
    return offset < placement->size ? 0 : offset - placement->size + 1;
}

/* A buffer is made after the region that it uses, so the later of two wins. */
const struct placement *replay_guard_hit(const struct replay_result *result)
{
    if (result->ending != ENDING_FAULT || !result->fault.has_address)
        return NULL;

    const struct placement *nearest = NULL;
    uint64_t least = GUARD_REACH;
    FOR_EACH (placement, result->placements) {
        uint64_t gap = distance(placement, result->fault.address);
        if (placement->guarded && gap > 0 && gap <= least) {
            nearest = placement;
            least = gap;
        }
    }
    return nearest;
}

const struct placement *replay_overrun(const struct replay_result *result)
{
    const struct placement *hit = replay_guard_hit(result);
    return hit && result->fault.address - (hit->address + hit->size) < GUARD_SIZE ? hit : NULL;
}

/* ---- The worker */

/* The setting under which the driver has no threads that a fork would lose; NULL if none does. */
static const char *fork_setting(const struct device *device)
{
    const char *driver = driver_name(&device->info);
    if (device_is_checker(device))
        return "OCLGRIND_NUM_THREADS=1";
    if (!device_is_processor(device) || device->index != 0)
        return NULL;
    if (g_strcmp0(driver, "PoCL") == 0)
        return "POCL_DEVICES=basic";
    return g_strcmp0(driver, "Intel") == 0 ? "" : NULL;
}

static void stop_worker(struct warm_worker *worker)
{
    g_clear_pointer(&worker->sandbox, sandbox_free);
    g_clear_pointer(&worker->scratch, scratch_free);
    g_clear_pointer(&worker->settings, g_free);
    descriptor_close(&worker->control);
}

/* All that a running worker cannot change. */
static char *settings_of(const struct trace *trace, const struct replay_options *options)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%d %" G_GUINT64_FORMAT, options->trusted, options->stack_limit);
    FOR_EACH (setting, trace->environment)
        g_string_append_printf(text, "\n%s=%s", setting->name ?: "", setting->value ?: "");
    for (const char *const *setting = options->environment; setting && *setting; setting++)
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

static struct error *start_worker(struct warm_worker *worker, const struct staging *staging)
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
    TRY(worker_prepare_job(worker->is_warm ? "warm" : "fresh", staging->trace, &worker->device,
                           staging->options, &job));
    if (worker->is_warm)
        string_list_add(&job.environment, "%s", fork_setting(&worker->device));
    return sandbox_start(&job, &worker->sandbox);
}

/* A worker answers once when it is ready. */
static struct error *ensure_worker(struct warm_worker *worker, const struct staging *staging)
{
    g_autofree char *settings = settings_of(staging->trace, staging->options);
    if (g_strcmp0(settings, worker->settings) == 0 &&
        sandbox_wait(worker->sandbox, -1, 0, NULL) == SANDBOX_TIMED_OUT)
        return NULL;

    stop_worker(worker);
    TRY(start_worker(worker, staging));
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

static struct error *run_script(struct warm_worker *worker, const struct staging *staging,
                                struct replay_result *result)
{
    TRY(worker_files_reset(&worker->files, &staging->script.header));
    TRY(ensure_worker(worker, staging));

    g_autoptr(GTimer) timer = g_timer_new();
    double limit = time_limit(worker, staging->options);
    enum sandbox_event event = command(worker, COMMAND_REPLAY)
                                   ? await_answer(worker, limit, staging->options->cancel)
                                   : SANDBOX_ENDED;
    bool timed_out = event == SANDBOX_TIMED_OUT;
    if ((timed_out || event == SANDBOX_CANCELLED) && command(worker, COMMAND_CANCEL))
        event = await_answer(worker, STOP_TIME_LIMIT, NULL);
    if (event != SANDBOX_READABLE)
        return worker_failure(worker);

    result->seconds = g_timer_elapsed(timer, NULL);
    result->output = sandbox_take_output(worker->sandbox);
    TRY(aftermath_read(staging, &worker->files, result));
    if (result->ending == ENDING_CANCELLED && timed_out)
        result->ending = ENDING_TIMED_OUT;
    if (result->ending == ENDING_TIMED_OUT)
        result->detail = g_strdup_printf("not finished after %.0f s", result->seconds);
    if (result->ending == ENDING_CANCELLED)
        result->detail = g_strdup("cancelled");
    return NULL;
}

static void end_unsupported(struct staging *staging, struct replay_result *result)
{
    result->ending = ENDING_UNSUPPORTED;
    result->detail = g_steal_pointer(&staging->lacking);
    result->output = g_strdup("");
    for (size_t i = 0; i < staging->trace->calls.count; i++)
        list_add(&result->calls);
}

struct error *warm_worker_replay(struct warm_worker *worker, const struct trace *trace,
                                 const struct replay_options *options, struct replay_result *result)
{
    if (worker->device.problem)
        return error_new(ERROR_FAILED, "%s: %s", worker->device.name, worker->device.problem);
    if (worker->files.script < 0)
        TRY(worker_files_open(&worker->files));

    SCOPED(staging) staging = {0};
    TRY(staging_write(trace, &worker->device, options, worker->files.script, &staging));

    SCOPED(replay_result) replayed = {.left_out = TAKE(staging.left_out)};
    struct error *error = NULL;
    if (staging.lacking)
        end_unsupported(&staging, &replayed);
    else
        error = run_script(worker, &staging, &replayed);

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
        .is_warm = fork_setting(device) != NULL,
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
