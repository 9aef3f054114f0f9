/* What a job on a farm's node fetches and posts, with the token that is good for that job alone. */

#include "core/report/file.h"
#include "core/report/findings_codec.h"
#include "db/findings.h"
#include "db/reports.h"
#include "server/routes.h"

struct error *get_job_report(struct request *request)
{
    SCOPED(job) job = {0};
    AUTO(report) report = NULL;
    TRY(db_load_job(request->db, request_job_id(request), &job));
    TRY(db_load_report(request->db, job.report, &report));

    g_autoptr(GBytes) contents = NULL;
    TRY(report_file_bytes(report, &contents));
    reply_bytes(request, "application/zstd", contents);
    return NULL;
}

struct error *get_job_findings(struct request *request)
{
    SCOPED(job) job = {0};
    SCOPED(findings) findings = {0};
    TRY(db_load_job(request->db, request_job_id(request), &job));
    TRY(db_load_findings(request->db, job.report, &findings));
    reply_json(request, findings_encode(&findings));
    return NULL;
}

struct error *post_job_findings(struct request *request)
{
    SCOPED(job) job = {0};
    AUTO_JSON json = NULL;
    SCOPED(findings) findings = {0};
    TRY(db_load_job(request->db, request_job_id(request), &job));
    TRY(request_json(request, &json));
    TRY(findings_decode(json, &findings));

    TRY(db_save_findings(request->db, job.report, &findings));
    FOR_EACH (row, findings.replays.rows)
        TRY(db_notice_driver(request->db, row));
    request->reply.status = MHD_HTTP_NO_CONTENT;
    return NULL;
}

struct error *post_job_progress(struct request *request)
{
    g_autoptr(GBytes) body = NULL;
    TRY(request_bytes(request, &body));

    g_autofree char *text = value_text(&(struct value){.kind = VALUE_BYTES, .bytes = body});
    TRY(db_add_job_progress(request->db, request_job_id(request), text));
    request->reply.status = MHD_HTTP_NO_CONTENT;
    return NULL;
}
