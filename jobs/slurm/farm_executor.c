/*
 * An attempt is one Slurm job for each device that it needs, and its handle lists them, a line
 * each: "ID KIND DEVICE". Triage takes two jobs of the queue: the first replays on every device,
 * and then queues the second on the device where the fault shows.
 */
#include <inttypes.h>
#include <math.h>

#include "db/findings.h"
#include "db/reports.h"
#include "db/tokens.h"
#include "jobs/queue.h"
#include "jobs/slurm/farm.h"
#include "jobs/slurm/slurm.h"

#define REFUSED "refused" /* in place of an id */

enum {
    LOOK_MICROSECONDS = 2 * G_USEC_PER_SEC, /* squeue is too costly to ask at every poll */
    SECONDS_PER_MINUTE = 60,
};

enum {
    PART_ID,
    PART_KIND,
    PART_DEVICE,
    PART_FIELDS
};

struct farm_executor {
    struct executor executor;
    char *path;
    double time_limit;
    GHashTable *states; /* NULL where Slurm did not answer */
    gint64 next_look;
};

static struct error *list_devices(struct executor *executor, struct job_devices *devices)
{
    SCOPED(farm) farm = {0};
    TRY(farm_read(((struct farm_executor *)executor)->path, &farm));
    FOR_EACH (device, farm.devices)
        *list_add(&devices->rows) = (struct job_device){.name = g_strdup(device->name),
                                                        .recheck_seconds = farm.recheck_seconds};
    return NULL;
}

/* ---- Choosing devices */

static const struct farm_device *find_device(const struct farm *farm, const char *name)
{
    FOR_EACH (device, farm->devices) {
        if (g_strcmp0(device->name, name) == 0)
            return device;
    }
    return NULL;
}

/* Each bit outweighs all below it. */
static int fitness(const struct replay *replay, const struct report_row *report)
{
    bool reproduces = replay->outcome == OUTCOME_REPRODUCED;
    bool works = replay->outcome != OUTCOME_ERROR;
    bool has_driver = g_strcmp0(replay->driver, report->driver) == 0;
    bool has_version = g_strcmp0(replay->version, report->driver_version) == 0;
    return reproduces << 3 | works << 2 | has_driver << 1 | has_version;
}

/* By the stored replays: one that reproduces the fault, and with the report's driver if it can. */
static struct error *choose_device(struct db *db, const struct farm *farm, const char *report,
                                   const struct farm_device **chosen)
{
    SCOPED(report_row) row = {0};
    SCOPED(findings) findings = {0};
    TRY(db_report_row(db, report, &row));
    TRY(db_load_findings(db, report, &findings));

    int best_score = 0;
    *chosen = &farm->devices.items[0];
    FOR_EACH (replay, findings.replays.rows) {
        const struct farm_device *device = find_device(farm, replay->device);
        int score = fitness(replay, &row);
        if (device && score > best_score) {
            best_score = score;
            *chosen = device;
        }
    }
    return NULL;
}

/* NULL stands for every device. */
static struct error *device_of_job(struct db *db, const struct farm *farm, const struct job *job,
                                   const struct farm_device **device)
{
    if (!job->device)
        return job->kind == JOB_MINIMIZE ? choose_device(db, farm, job->report, device) : NULL;

    *device = find_device(farm, job->device);
    return *device ? NULL : error_new(ERROR_NOT_FOUND, "the farm has no device %s", job->device);
}

/* ---- Starting */

struct submission {
    const struct farm_executor *executor;
    const struct farm *farm;
    const struct job *job;
    const char *kind;
    const char *token;
};

static void add_word(GString *script, const char *before, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(script, "%s%s", before, quoted);
}

static char *make_script(const struct submission *submission, const char *device)
{
    const struct farm *farm = submission->farm;
    GString *script = g_string_new("#!/bin/sh");
    add_word(script, "\nexport CRASHTOOL_SERVER=", farm->server);
    add_word(script, "\nexport CRASHTOOL_TOKEN=", submission->token);
    if (farm->allow_http)
        add_word(script, "\nexport CRASHTOOL_ALLOW_HTTP=", farm->allow_http);
    if (farm->ca_file)
        add_word(script, "\nexport CRASHTOOL_CA_FILE=", farm->ca_file);

    add_word(script, "\nexec ", farm->command);
    g_string_append_printf(script, " job -- %" PRId64 " %s", submission->job->id, submission->kind);
    add_word(script, " ", device);
    return g_string_free(g_string_append_c(script, '\n'), FALSE);
}

static struct error *submit(const struct submission *submission, const struct farm_device *device,
                            char **id)
{
    SCOPED(string_list) options = {0};
    string_list_add(&options, "--job-name=crashtool-%s-%s", submission->kind,
                    submission->job->report);
    string_list_add(&options, "--time=%.0f",
                    ceil(submission->executor->time_limit / SECONDS_PER_MINUTE));
    string_list_add(&options, "--no-requeue");
    string_list_add(&options, "--chdir=/tmp");
    string_list_add(&options, "--output=/dev/null");
    FOR_EACH (option, submission->farm->options)
        string_list_add(&options, "%s", *option);
    FOR_EACH (option, device->options)
        string_list_add(&options, "%s", *option);

    g_autofree char *script = make_script(submission, device->name);
    return slurm_submit(&options, script, id);
}

/* A device that Slurm refuses holds up no other. */
static struct error *add_part(struct db *db, const struct submission *submission,
                              const struct farm_device *device, GString *handle)
{
    g_autofree char *id = NULL;
    AUTO(error) refusal = submit(submission, device, &id);
    g_string_append_printf(handle, "%s%s %s %s", handle->len ? "\n" : "", id ? id : REFUSED,
                           submission->kind, device->name);

    g_autofree char *line =
        g_strdup_printf("%s: %s%s\n", device->name, id ? "queued as Slurm job " : "",
                        refusal ? refusal->message : id);
    return db_add_job_progress(db, submission->job->id, line);
}

static struct error *start(struct executor *executor, struct db *db, const struct job *job,
                           char **handle)
{
    struct farm_executor *self = (struct farm_executor *)executor;
    SCOPED(farm) farm = {0};
    const struct farm_device *only = NULL;
    TRY(farm_read(self->path, &farm));
    TRY(device_of_job(db, &farm, job, &only));

    g_autofree char *token = NULL;
    TRY(db_add_token(db, &(struct bearer_token){.kind = TOKEN_JOB, .job = job->id}, &token));

    enum job_kind kind = job->kind == JOB_TRIAGE && !only ? JOB_REPLAY : job->kind;
    struct submission submission = {self, &farm, job, job_kind_names[kind], token};
    g_autoptr(GString) parts = g_string_new(NULL);
    FOR_EACH (device, farm.devices) {
        if (!only || device == only)
            TRY(add_part(db, &submission, device, parts));
    }

    self->next_look = 0;
    *handle = g_string_free(g_steal_pointer(&parts), FALSE);
    return NULL;
}

/* ---- Watching */

static bool look_at_slurm(struct farm_executor *self)
{
    if (g_get_monotonic_time() >= self->next_look) {
        g_clear_pointer(&self->states, g_hash_table_unref);
        error_free(slurm_states(&self->states));
        self->next_look = g_get_monotonic_time() + LOOK_MICROSECONDS;
    }
    return self->states != NULL;
}

/* NULL for one that Slurm does not know. */
static const char *state_of(const struct farm_executor *self, const char *id)
{
    return self->states ? g_hash_table_lookup(self->states, id) : NULL;
}

static char *problem_of(char **part, const char *state)
{
    if (strcmp(part[PART_ID], REFUSED) == 0)
        return g_strdup_printf("Slurm refused the job for %s", part[PART_DEVICE]);
    return g_strdup_printf("Slurm job %s on %s %s%s", part[PART_ID], part[PART_DEVICE],
                           state ? "ended as " : "has vanished", state ? state : "");
}

static struct attempt judge_parts(const struct farm_executor *self, const char *handle)
{
    SCOPED(string_list) problems = {0};
    g_auto(GStrv) lines = g_strsplit(handle, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) part = g_strsplit(*line, " ", PART_FIELDS);
        if (g_strv_length(part) != PART_FIELDS)
            return (struct attempt){ATTEMPT_LOST,
                                    .problem = g_strdup("it was not started by Slurm")};

        const char *state = state_of(self, part[PART_ID]);
        if (state && !slurm_state_is_final(state))
            return (struct attempt){.state = ATTEMPT_RUNNING};
        if (g_strcmp0(state, "COMPLETED") != 0)
            *list_add(&problems) = problem_of(part, state);
    }

    if (problems.count > 0)
        return (struct attempt){ATTEMPT_LOST, .problem = string_list_in_prose(&problems)};
    return (struct attempt){.state = ATTEMPT_DONE};
}

static struct error *queue_rest_of_triage(const struct farm_executor *self, const struct job *job)
{
    AUTO(db) db = NULL;
    SCOPED(farm) farm = {0};
    const struct farm_device *device = NULL;
    TRY(db_open_home(&db));
    TRY(farm_read(self->path, &farm));
    TRY(choose_device(db, &farm, job->report, &device));

    int64_t id = 0;
    struct job rest = {.kind = JOB_TRIAGE,
                       .report = job->report,
                       .device = device->name,
                       .requested = job->requested};
    return db_add_job(db, &rest, &id);
}

static struct attempt poll_parts(struct executor *executor, const struct job *job)
{
    /* While Slurm's controller is away, its jobs run on. */
    struct farm_executor *self = (struct farm_executor *)executor;
    if (!look_at_slurm(self))
        return (struct attempt){.state = ATTEMPT_RUNNING};

    struct attempt attempt = judge_parts(self, job->handle);
    bool is_last = attempt.state == ATTEMPT_DONE ||
                   (attempt.state == ATTEMPT_LOST && job->attempts >= JOB_MOST_ATTEMPTS);
    if (!is_last || job->kind != JOB_TRIAGE || job->device)
        return attempt;

    AUTO(error) error = queue_rest_of_triage(self, job);
    if (!error)
        return attempt;
    attempt_clear(&attempt);
    return (struct attempt){ATTEMPT_LOST, .problem = g_strdup(error->message)};
}

static void stop(struct executor *executor, const struct job *job)
{
    g_auto(GStrv) lines = g_strsplit(job->handle, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) part = g_strsplit(*line, " ", PART_FIELDS);
        if (g_strv_length(part) != PART_FIELDS || strcmp(part[PART_ID], REFUSED) == 0)
            continue;

        /* One that cannot be cancelled does no harm: its token has ended. */
        if (!slurm_state_is_final(state_of((struct farm_executor *)executor, part[PART_ID])))
            error_free(slurm_cancel(part[PART_ID]));
    }
}

static void free_executor(struct executor *executor)
{
    struct farm_executor *self = (struct farm_executor *)executor;
    g_clear_pointer(&self->states, g_hash_table_unref);
    g_free(self->path);
    g_free(self);
}

struct error *farm_executor_new(const char *path, int slots, double time_limit,
                                struct executor **executor)
{
    SCOPED(farm) farm = {0};
    TRY(farm_read(path, &farm));

    g_autofree char *sbatch = g_find_program_in_path("sbatch");
    if (!sbatch)
        return error_new(ERROR_NOT_FOUND, "a farm needs sbatch on PATH; install slurm-client");

    struct farm_executor *self = g_new0(struct farm_executor, 1);
    self->path = g_strdup(path);
    self->time_limit = time_limit;
    self->executor = (struct executor){
        .slots = slots,
        .outlives_server = true,
        .list_devices = list_devices,
        .start = start,
        .poll = poll_parts,
        .stop = stop,
        .free = free_executor,
    };
    *executor = &self->executor;
    return NULL;
}
