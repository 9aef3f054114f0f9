/* Starting, watching and cancelling jobs, and the devices that they can use. */
#include "db/job_replays.h"
#include "db/reports.h"
#include "server/routes.h"

static struct error *list_devices(const struct request *request, struct string_list *names)
{
    struct executor *executor = request->server->options->executor;
    SCOPED(job_devices) devices = {0};
    TRY(executor->list_devices(executor, &devices));
    FOR_EACH (device, devices.rows)
        string_list_add(names, "%s", device->name);
    return NULL;
}

struct error *get_devices(struct request *request)
{
    SCOPED(string_list) names = {0};
    TRY(list_devices(request, &names));

    json_t *devices = json_array();
    FOR_EACH (name, names)
        json_array_append_new(devices, json_pack("{so}", "name", json_text(*name)));
    reply_json(request, json_pack("{so}", "devices", devices));
    return NULL;
}

static struct error *describe(struct db *db, const struct job *job, json_t **json)
{
    SCOPED(replay_table) replays = {0};
    TRY(db_job_replays(db, job->id, &replays));

    *json = shape_to_json(&job_shape, job, EVERY_FIELD);
    json_object_set_new(*json, "replays",
                        shape_list_to_json(&replay_shape, &replays.rows, EVERY_FIELD));
    return NULL;
}

static struct error *reply_job(struct request *request, int64_t id)
{
    SCOPED(job) job = {0};
    json_t *json = NULL;
    TRY(db_load_job(request->db, id, &job));
    TRY(describe(request->db, &job, &json));
    reply_json(request, json);
    return NULL;
}

static struct error *check_device(const struct request *request, const struct job *job)
{
    if (!job->device)
        return NULL;
    if (job->kind == JOB_TRIAGE)
        return error_new(ERROR_INVALID, "triage uses all devices; leave the device out");

    SCOPED(string_list) names = {0};
    TRY(list_devices(request, &names));
    if (!string_list_has(&names, job->device))
        return error_new(ERROR_INVALID, "there is no device '%s'; " API_PREFIX "devices lists them",
                         job->device);
    return NULL;
}

struct error *post_job(struct request *request)
{
    SCOPED(job) wanted = {0};
    TRY(request_shape(request, &job_shape, &wanted));
    TRY(check_device(request, &wanted));
    if (!wanted.report)
        return error_new(ERROR_INVALID, "a job needs the id of a report");

    g_autofree char *name = g_steal_pointer(&wanted.report);
    TRY(db_resolve_report(request->db, name, &wanted.report));

    int64_t id = 0;
    wanted.requested = true;
    TRY(db_add_job(request->db, &wanted, &id));
    queue_wake(request->server->queue);

    request->reply.status = MHD_HTTP_ACCEPTED;
    return reply_job(request, id);
}

struct error *get_jobs(struct request *request)
{
    struct job_filter filter = {
        .bucket = request_parameter(request, "bucket"),
        .report = request_parameter(request, "report"),
    };
    TRY(request_choice(request, "state", job_state_names, &filter.state));
    TRY(request_limit(request, &filter.limit));

    SCOPED(jobs) jobs = {0};
    TRY(db_list_jobs(request->db, &filter, &jobs));

    AUTO_JSON rows = json_array();
    FOR_EACH (job, jobs.rows) {
        json_t *described = NULL;
        TRY(describe(request->db, job, &described));
        json_array_append_new(rows, described);
    }
    reply_json(request, json_pack("{sO}", "jobs", rows));
    return NULL;
}

int64_t request_job_id(const struct request *request)
{
    gint64 id = 0;
    g_ascii_string_to_signed(request->parts[0], 10, 1, INT64_MAX, &id, NULL);
    return id;
}

struct error *get_job(struct request *request)
{
    return reply_job(request, request_job_id(request));
}

struct error *delete_job(struct request *request)
{
    TRY(db_end_job(request->db, request_job_id(request), JOB_CANCELLED, NULL));
    queue_wake(request->server->queue);
    return get_job(request);
}
