#include "triage/export_check/trial.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/base/paths.h"
#include "core/base/scratch.h"
#include "core/report/file.h"
#include "export/python/words.h"
#include "runner/outcome.h"
#include "runner/worker_job.h"

#define RECORDED_FILE "seen" REPORT_FILE_SUFFIX
#define HANG_SECONDS "10"
#define SMALL_HANG_SECONDS "4" /* for a reproducer, which has no other work to do */

enum {
    BUILD_SECONDS = 300,
    RUN_SECONDS = 120,
    RECORDED_LIMIT = 256 << 20,
};

static char *path_in(const struct scratch *folder, const char *name)
{
    return g_build_filename(folder->path, name, NULL);
}

static void add_words(struct string_list *command, const char *words)
{
    g_auto(GStrv) split = g_strsplit(words, " ", -1);
    for (char **word = split; *word; word++)
        string_list_add(command, "%s", *word);
}

static struct sandbox_job job_in(const struct export_trial *trial, const struct scratch *folder,
                                 double seconds)
{
    return (struct sandbox_job){
        .folder = folder->path,
        .trusted = trial->runnable->report->trusted,
        .time_limit = seconds,
    };
}

static bool succeeded(const struct sandbox_result *result)
{
    return !result->timed_out && result->signal == 0 && result->status == 0;
}

/* ---- Building */

static struct error *write_files(const struct export_trial *trial)
{
    g_autofree char *path = path_in(trial->folder, runnable_file_name(trial->runnable));
    g_autofree char *file = runnable_file(trial->runnable);
    TRY(file_write(path, file, strlen(file)));

    FOR_EACH_SIDE_FILE (side, trial->runnable->text.beside) {
        g_autofree char *place = path_in(trial->folder, side->name);
        TRY(file_write(place, g_bytes_get_data(side->contents, NULL),
                       g_bytes_get_size(side->contents)));
    }
    return NULL;
}

/* A binding may call the compiler too, by its name. */
static void show_compiler(const struct export_trial *trial, struct sandbox_job *job)
{
    if (!trial->compiler)
        return;

    g_autofree char *folder = g_path_get_dirname(trial->compiler);
    string_list_add(&job->environment, "PATH=%s:/usr/local/bin:/usr/bin:/bin", folder);
    job_show_program(job, trial->compiler);
}

static struct error *compile(struct export_trial *trial)
{
    g_autofree char *command = runnable_build_command(trial->runnable);
    SCOPED(sandbox_job) job = job_in(trial, trial->folder, BUILD_SECONDS);
    SCOPED(sandbox_result) result = {0};
    add_words(&job.command, command);
    if (!trial->compiler)
        return error_new(ERROR_NOT_FOUND, "there is no %s here", job.command.items[0]);

    g_free(job.command.items[0]);
    job.command.items[0] = g_strdup(trial->compiler);
    job_show_program(&job, trial->compiler);
    TRY(sandbox_run(&job, &result));

    if (result.timed_out)
        return error_new(ERROR_FAILED, "it did not compile within %d seconds", BUILD_SECONDS);
    if (!succeeded(&result)) {
        const char *first_error = strstr(result.output, "error") ?: result.output;
        return error_new(ERROR_FAILED, "it did not compile here (%.*s)",
                         (int)strcspn(first_error, "\n"), first_error);
    }

    *list_add(&trial->command) = path_in(trial->folder, "repro");
    return NULL;
}

static bool has_binding(const struct export_trial *trial, const char *interpreter)
{
    SCOPED(sandbox_job) job = job_in(trial, trial->folder, BUILD_SECONDS);
    SCOPED(sandbox_result) result = {0};
    string_list_add(&job.command, "%s", interpreter);
    string_list_add(&job.command, "-c");
    string_list_add(&job.command,
                    "from importlib.util import find_spec; "
                    "raise SystemExit(not find_spec('%s'))",
                    runnable_api(trial->runnable)->python->module);
    job_show_program(&job, interpreter);

    AUTO(error) error = sandbox_run(&job, &result);
    return !error && succeeded(&result);
}

static struct error *find_interpreter(struct export_trial *trial)
{
    static const char *const interpreters[] = {"python3", "/usr/bin/python3"};
    for (size_t i = 0; i < G_N_ELEMENTS(interpreters); i++) {
        g_autofree char *path = g_find_program_in_path(interpreters[i]);
        if (path && has_binding(trial, path)) {
            string_list_add(&trial->command, "%s", path);
            *list_add(&trial->command) = path_in(trial->folder, "repro.py");
            return NULL;
        }
    }
    return error_new(ERROR_NOT_FOUND, "no python3 here has %s",
                     runnable_api(trial->runnable)->python->package);
}

struct error *export_trial_build(const struct runnable *runnable, const struct device *device,
                                 struct export_trial *trial)
{
    SCOPED(export_trial) built = {.runnable = runnable, .device = device};
    built.compiler = runnable_api(runnable)->find_compiler();
    TRY(scratch_new(&built.folder));
    TRY(write_files(&built));
    TRY(runnable->is_python ? find_interpreter(&built) : compile(&built));

    /* The job shows it one platform. */
    if (runnable_api(runnable)->has_platforms)
        string_list_add(&built.command, "0");
    string_list_add(&built.command, "%d", device->index);
    *trial = TAKE(built);
    return NULL;
}

void export_trial_clear(struct export_trial *trial)
{
    g_clear_pointer(&trial->folder, scratch_free);
    string_list_clear(&trial->command);
    g_free(trial->compiler);
}

/* ---- Running */

/* The program follows whatever the job's command has already. */
static struct error *run_program(const struct export_trial *trial, const struct scratch *folder,
                                 struct sandbox_job *job, struct sandbox_result *result)
{
    FOR_EACH_SIDE_FILE (file, trial->runnable->text.beside) {
        g_autofree char *data = path_in(trial->folder, file->name);
        g_autofree char *link = path_in(folder, file->name);
        if (symlink(data, link) != 0)
            return error_from_errno("cannot make %s", link);
    }

    FOR_EACH (word, trial->command)
        string_list_add(&job->command, "%s", *word);
    string_list_add(&job->readable, "%s", trial->folder->path);
    if (trial->runnable->is_python) {
        job_show_program(job, trial->command.items[0]);
        show_compiler(trial, job);
    }
    job->stack_limit = trial->runnable->report->host.stack_limit;

    TRY(device_prepare_job(trial->device, NULL, job));
    struct replay_options options = replay_options_for(trial->runnable->report);
    SCOPED(string_list) checks = worker_settings(trial->device, &options);
    FOR_EACH (setting, checks)
        string_list_add(&job->environment, "%s", *setting);
    return sandbox_run(job, result);
}

struct error *export_trial_run(const struct export_trial *trial, struct sandbox_result *result)
{
    AUTO(scratch) folder = NULL;
    TRY(scratch_new(&folder));

    SCOPED(sandbox_job) job = job_in(trial, folder, RUN_SECONDS);
    return run_program(trial, folder, &job, result);
}

/* A job for crashtool itself, with a home of its own in the folder. */
static struct sandbox_job tool_job(const struct export_trial *trial, const struct scratch *folder,
                                   const char *arguments)
{
    static const char *const parts[] = {"lib/libcrashtool.so", "lib/libcrashtool-audit.so",
                                        "lib/crashtool", "libexec/crashtool"};

    struct sandbox_job job = job_in(trial, folder, RUN_SECONDS);
    *list_add(&job.command) = path_of_part("bin/crashtool");
    add_words(&job.command, arguments);

    string_list_add(&job.environment, "CRASHTOOL_HOME=%s/crashtool", folder->path);
    string_list_add(&job.environment, "CRASHTOOL_CONSENT=none");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        *list_add(&job.readable) = path_of_part(parts[i]);
    return job;
}

/* The program could write anything in its folder, so its database is read only inside the sandbox.
 */
static struct error *fetch_report(const struct export_trial *trial, const struct scratch *folder,
                                  struct report **report)
{
    SCOPED(sandbox_job) job =
        tool_job(trial, folder, "export last --format report -o " RECORDED_FILE);
    SCOPED(sandbox_result) result = {0};
    TRY(sandbox_run(&job, &result));

    g_autofree char *path = path_in(folder, RECORDED_FILE);
    AUTO_FD file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    return file < 0 ? NULL : report_file_read(file, RECORDED_LIMIT, report);
}

struct error *export_trial_record(const struct export_trial *trial, struct sandbox_result *result,
                                  struct report **report)
{
    AUTO(scratch) folder = NULL;
    TRY(scratch_new(&folder));

    const char *arguments = "run --no-data --";
    if (trial->runnable->fault->kind == FAULT_HANG)
        arguments = trial->runnable->findings->reduction.finished
                        ? "run --no-data --hang-timeout " SMALL_HANG_SECONDS " --"
                        : "run --no-data --hang-timeout " HANG_SECONDS " --";
    if (trial->runnable->fault->kind == FAULT_VIOLATION)
        arguments = "run --always --";

    SCOPED(sandbox_job) job = tool_job(trial, folder, arguments);
    TRY(run_program(trial, folder, &job, result));
    return fetch_report(trial, folder, report);
}

bool export_trial_needs_recorder(const struct export_trial *trial)
{
    return runnable_api(trial->runnable)->without_device &&
           (device_is_checker(trial->device) || trial->runnable->is_python);
}
