#include "runner/play.h"

#include <sys/socket.h>

#include "core/files.h"
#include "runner/aftermath/aftermath.h"
#include "runner/script/arena.h"
#include "runner/worker_job.h"

/* In seconds. */
enum {
    DEFAULT_TIME_LIMIT = 600,
    CHECKER_TIME_LIMIT = 60,
    START_TIME_LIMIT = 120,
    STOP_TIME_LIMIT = 30,
};

struct player {
    struct device device;
    bool is_warm;

    /* Of the worker, while one runs. */
    char *settings;
    struct scratch *scratch;
    struct sandbox *sandbox;
    int control;
    struct worker_files files;
};

void play_result_clear(struct play_result *result)
{
    g_free(result->detail);
    fault_clear(&result->fault);
    stack_clear(&result->stack);
    g_free(result->calls.items);
    g_free(result->output);
    g_free(result->build_log);
    complaint_list_clear(&result->complaints);
    string_list_clear(&result->left_out);
    g_free(result->placements.items);
    FOR_EACH (contents, result->contents)
        g_bytes_unref(contents->bytes);
    g_free(result->contents.items);
    *result = (struct play_result){0};
}

const struct placement *play_placement(const struct play_result *result, uint32_t object)
{
    for (size_t i = 0; result && i < result->placements.count; i++) {
        if (result->placements.items[i].object == object)
            return &result->placements.items[i];
    }
    return NULL;
}

GBytes *play_contents(const struct play_result *result, uint32_t object)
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
const struct placement *play_guard_hit(const struct play_result *result)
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

const struct placement *play_overrun(const struct play_result *result)
{
    const struct placement *hit = play_guard_hit(result);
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

static void stop_worker(struct player *player)
{
    g_clear_pointer(&player->sandbox, sandbox_free);
    g_clear_pointer(&player->scratch, scratch_free);
    g_clear_pointer(&player->settings, g_free);
    descriptor_close(&player->control);
}

/* All that a running worker cannot change. */
static char *settings_of(const struct trace *trace, const struct play_options *options)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%d %" G_GUINT64_FORMAT, options->trusted, options->stack_limit);
    FOR_EACH (setting, trace->environment)
        g_string_append_printf(text, "\n%s=%s", setting->name ?: "", setting->value ?: "");
    for (const char *const *setting = options->environment; setting && *setting; setting++)
        g_string_append_printf(text, "\n%s", *setting);
    return g_string_free(text, FALSE);
}

static bool command(const struct player *player, char byte)
{
    return send(player->control, &byte, 1, MSG_NOSIGNAL) == 1;
}

/* SANDBOX_READABLE stands for an answer. */
static enum sandbox_event await_answer(const struct player *player, double seconds,
                                       const atomic_bool *cancel)
{
    char answer;
    enum sandbox_event event = sandbox_wait(player->sandbox, player->control, seconds, cancel);
    if (event == SANDBOX_READABLE && recv(player->control, &answer, 1, MSG_DONTWAIT) != 1)
        return SANDBOX_ENDED;
    return event;
}

static struct error *worker_failure(const struct player *player)
{
    g_autofree char *output = sandbox_take_output(player->sandbox);
    g_autofree char *reason = output_last_line(output);
    return error_new(ERROR_FAILED, "the worker for %s stopped%s%s", player->device.name,
                     *reason ? ": " : "", reason);
}

static struct error *start_worker(struct player *player, const struct staging *staging)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_from_errno("cannot make a socket");
    player->control = ends[0];
    AUTO_FD theirs = ends[1];

    TRY(scratch_new(&player->scratch));
    const struct worker_files *files = &player->files;
    const int descriptors[] = {files->script, files->progress, files->inspection, theirs};
    SCOPED(sandbox_job) job = {
        .folder = player->scratch->path,
        .descriptors = descriptors,
        .descriptor_count = G_N_ELEMENTS(descriptors),
    };
    TRY(worker_prepare_job(player->is_warm ? "warm" : "fresh", staging->trace, &player->device,
                           staging->options, &job));
    if (player->is_warm)
        string_list_add(&job.environment, "%s", fork_setting(&player->device));
    return sandbox_start(&job, &player->sandbox);
}

/* A worker answers once when it is ready. */
static struct error *ensure_worker(struct player *player, const struct staging *staging)
{
    g_autofree char *settings = settings_of(staging->trace, staging->options);
    if (g_strcmp0(settings, player->settings) == 0 &&
        sandbox_wait(player->sandbox, -1, 0, NULL) == SANDBOX_TIMED_OUT)
        return NULL;

    stop_worker(player);
    TRY(start_worker(player, staging));
    if (await_answer(player, START_TIME_LIMIT, NULL) != SANDBOX_READABLE)
        return worker_failure(player);

    g_free(sandbox_take_output(player->sandbox));
    player->settings = g_steal_pointer(&settings);
    return NULL;
}

static double time_limit(const struct player *player, const struct play_options *options)
{
    if (options->time_limit > 0)
        return options->time_limit;
    return device_is_checker(&player->device) ? CHECKER_TIME_LIMIT : DEFAULT_TIME_LIMIT;
}

static struct error *run_script(struct player *player, const struct staging *staging,
                                struct play_result *result)
{
    TRY(worker_files_reset(&player->files, &staging->script.header));
    TRY(ensure_worker(player, staging));

    g_autoptr(GTimer) timer = g_timer_new();
    double limit = time_limit(player, staging->options);
    enum sandbox_event event = command(player, COMMAND_PLAY)
                                   ? await_answer(player, limit, staging->options->cancel)
                                   : SANDBOX_ENDED;
    bool timed_out = event == SANDBOX_TIMED_OUT;
    if ((timed_out || event == SANDBOX_CANCELLED) && command(player, COMMAND_CANCEL))
        event = await_answer(player, STOP_TIME_LIMIT, NULL);
    if (event != SANDBOX_READABLE)
        return worker_failure(player);

    result->seconds = g_timer_elapsed(timer, NULL);
    result->output = sandbox_take_output(player->sandbox);
    TRY(aftermath_read(staging, &player->files, result));
    if (result->ending == ENDING_CANCELLED && timed_out)
        result->ending = ENDING_TIMED_OUT;
    if (result->ending == ENDING_TIMED_OUT)
        result->detail = g_strdup_printf("not finished after %.0f s", result->seconds);
    if (result->ending == ENDING_CANCELLED)
        result->detail = g_strdup("cancelled");
    return NULL;
}

static void end_unsupported(struct staging *staging, struct play_result *result)
{
    result->ending = ENDING_UNSUPPORTED;
    result->detail = g_steal_pointer(&staging->lacking);
    result->output = g_strdup("");
    for (size_t i = 0; i < staging->trace->calls.count; i++)
        list_add(&result->calls);
}

struct error *player_play(struct player *player, const struct trace *trace,
                          const struct play_options *options, struct play_result *result)
{
    if (player->device.problem)
        return error_new(ERROR_FAILED, "%s: %s", player->device.name, player->device.problem);
    if (player->files.script < 0)
        TRY(worker_files_open(&player->files));

    SCOPED(staging) staging = {0};
    TRY(staging_write(trace, &player->device, options, player->files.script, &staging));

    SCOPED(play_result) played = {.left_out = TAKE(staging.left_out)};
    struct error *error = NULL;
    if (staging.lacking)
        end_unsupported(&staging, &played);
    else
        error = run_script(player, &staging, &played);

    if (error || !player->is_warm)
        stop_worker(player);
    if (!error)
        *result = TAKE(played);
    return error;
}

struct player *player_new(const struct device *device)
{
    struct player *player = g_new(struct player, 1);
    *player = (struct player){
        .device = device_copy(device),
        .is_warm = fork_setting(device) != NULL,
        .control = -1,
        .files = {-1, -1, -1},
    };
    return player;
}

void player_free(struct player *player)
{
    if (!player)
        return;

    stop_worker(player);
    worker_files_clear(&player->files);
    device_clear(&player->device);
    g_free(player);
}

struct error *play(const struct trace *trace, const struct device *device,
                   const struct play_options *options, struct play_result *result)
{
    AUTO(player) player = player_new(device);
    player->is_warm = false;
    return player_play(player, trace, options, result);
}
