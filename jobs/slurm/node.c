#include "jobs/slurm/node.h"

#include <inttypes.h>

#include "core/base/files.h"
#include "core/base/scratch.h"
#include "core/report/file.h"
#include "core/report/findings_codec.h"
#include "core/trace/api_model.h"
#include "db/findings.h"
#include "db/reports.h"
#include "triage/device_table.h"
#include "triage/minimize.h"
#include "triage/pipeline.h"
#include "upload/transport.h"

enum {
    /* Together they outlast a restart of the server. */
    MOST_TRIES = 60,
    SECONDS_BETWEEN_TRIES = 5,
    FIRST_SERVER_ERROR = 500,
};

/* A process does one job, and a step_listener has no context. */
static struct {
    int64_t id;
    const char *device;
    struct transport *transport;
} node;

static char *route_of(const char *part)
{
    return g_strdup_printf("jobs/%" PRId64 "/%s", node.id, part);
}

/* Progress is not worth waiting for, so it gets one try. */
static void tell(const char *step)
{
    g_autofree char *route = route_of("progress");
    char *line = g_strdup_printf("%s: %s\n", node.device, step);
    g_autoptr(GBytes) body = g_bytes_new_take(line, strlen(line));

    SCOPED(answer) answer = {0};
    error_free(transport_post(node.transport, route, "text/plain", body, &answer));
}

/* Posts `body`, or with none gets `contents`. */
static struct error *exchange(const char *part, GBytes *body, GBytes **contents)
{
    g_autofree char *route = route_of(part);
    for (int tries = 1;; tries++) {
        SCOPED(answer) answer = {0};
        struct error *error =
            body ? transport_post(node.transport, route, "application/json", body, &answer)
                 : transport_get(node.transport, route, REPORT_UNPACKED_LIMIT, &answer, contents);

        bool may_pass = answer.status == 0 || answer.status >= FIRST_SERVER_ERROR;
        if (!error || !may_pass || tries == MOST_TRIES)
            return error;
        error_free(error);
        g_usleep(SECONDS_BETWEEN_TRIES * G_USEC_PER_SEC);
    }
}

/* Fills the scratch database with what the server knows. The report is a stranger's. */
static struct error *fetch(struct db *db, struct report **report)
{
    g_autoptr(GBytes) file = NULL;
    TRY(exchange("report", NULL, &file));
    TRY(report_file_parse(file, REPORT_UNPACKED_LIMIT, report));
    TRY(db_add_report(db, *report, NULL));

    g_autoptr(GBytes) text = NULL;
    AUTO_JSON json = NULL;
    SCOPED(findings) findings = {0};
    TRY(exchange("findings", NULL, &text));
    TRY(json_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), &json));
    TRY(findings_decode(json, &findings));
    return db_save_findings(db, (*report)->id, &findings);
}

static struct error *post(const struct findings *findings)
{
    AUTO_JSON json = findings_encode(findings);
    GString *text = g_string_new(NULL);
    json_append(text, json);

    g_autoptr(GBytes) body = g_string_free_to_bytes(text);
    return exchange("findings", body, NULL);
}

static struct error *replay(struct db *db, const struct report *report, bool use_reproducer,
                            struct findings *found)
{
    SCOPED(replay_plan) plan = {0};
    AUTO(error) refusal = replay_plan_make(
        db, report, &(struct replay_changes){.use_reproducer = use_reproducer}, &plan);
    if (refusal && refusal->kind != ERROR_NOT_FOUND)
        return g_steal_pointer(&refusal);
    if (refusal) {
        tell(refusal->message);
        return NULL;
    }

    SCOPED(device) device = {0};
    TRY(device_choose(node.device, NULL, &device));
    if (device.api != report->device.api) {
        g_autofree char *words = g_strdup_printf("left out, as it is no %s device",
                                                 api_models[report->device.api]->name);
        tell(words);
        return NULL;
    }

    TRY(device_table_add(db, &plan, &device, 0, &found->replays));
    tell(replay_outcome_text(&found->replays.rows.items[0]));
    return NULL;
}

static struct error *minimize(struct db *db, const struct report *report, struct findings *found)
{
    struct minimize_steps steps = {.listener = tell};
    struct minimize_options options = {
        .device = node.device, .listener = tell_minimize_steps, .context = &steps};

    TRY(db_load_findings(db, report->id, found));
    TRY(triage_minimize(db, report, found, &options));
    TRY(triage_check_reproducer(db, report, tell, found));
    diagnosis_clear(&found->diagnosis);
    return NULL;
}

static struct error *triage(struct db *db, const struct report *report, struct findings *found)
{
    TRY(triage_run(db, report, &(struct triage_options){.device = node.device, .listener = tell}));
    return db_load_findings(db, report->id, found);
}

static struct error *work(enum job_kind kind)
{
    AUTO(scratch) scratch = NULL;
    TRY(scratch_new(&scratch));

    g_autofree char *path = g_build_filename(scratch->path, "job.db", NULL);
    AUTO(db) db = NULL;
    AUTO(report) report = NULL;
    TRY(db_open(path, &db));
    TRY(fetch(db, &report));

    SCOPED(findings) found = {0};
    if (kind == JOB_REPLAY || kind == JOB_RETEST) {
        TRY(replay(db, report, kind == JOB_RETEST, &found));
    } else {
        TRY(kind == JOB_MINIMIZE ? minimize(db, report, &found) : triage(db, report, &found));
        /* Each row belongs to its own device's job. */
        replay_table_clear(&found.replays);
    }
    return post(&found);
}

struct error *node_do_job(int64_t id, enum job_kind kind, const char *device)
{
    SCOPED(upload_settings) settings = {0};
    TRY(upload_settings_fill_from_user(&settings));
    if (!settings.server)
        return error_new(ERROR_USAGE, "a job needs CRASHTOOL_SERVER and CRASHTOOL_TOKEN");

    AUTO(transport) transport = transport_new(&settings);
    node.id = id;
    node.device = device;
    node.transport = transport;

    const char *name = g_getenv("SLURMD_NODENAME");
    g_autofree char *greeting = g_strconcat("running on ", name ? name : g_get_host_name(), NULL);
    tell(greeting);

    struct error *error = work(kind);
    if (error)
        tell(error->message);
    return error;
}
