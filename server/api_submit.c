/* What applications send. Nothing is acknowledged before it is on the disk. */
#include <unistd.h>

#include "core/base/digest.h"
#include "db/submissions.h"
#include "server/access.h"
#include "server/routes.h"

struct submission {
    struct request *request;
    db_work *work;
    struct error *refusal; /* of its token */
    struct crash_summary summary;
    struct staged_report *staged;
    bool is_new;
    struct receipt receipt;
};

static void submission_clear(struct submission *submission)
{
    crash_summary_clear(&submission->summary);
    g_clear_pointer(&submission->staged, staged_report_free);
    receipt_clear(&submission->receipt);
    error_free(submission->refusal);
}

static struct error *work_if_allowed(struct db *db, void *context)
{
    struct submission *submission = context;
    TRY(access_confirm_submitter(submission->request, db, &submission->refusal));
    return submission->refusal ? NULL : submission->work(db, submission);
}

/* Whatever else fails here is the server's fault, and must not make the client give up. */
static struct error *commit(struct request *request, db_work *work, struct submission *submission)
{
    submission->work = work;
    AUTO(error) error = group_commit_run(request->server->submissions, work_if_allowed, submission);
    if (error && !submission->refusal)
        return error_new(ERROR_FAILED, "%s", error->message);
    return g_steal_pointer(&submission->refusal);
}

static struct error *submit_summary(struct db *db, void *context)
{
    struct submission *submission = context;
    int samples = submission->request->server->options->samples;
    return db_submit_summary(db, &submission->summary, samples, &submission->receipt);
}

struct error *post_signature(struct request *request)
{
    SCOPED(submission) submission = {.request = request};
    struct crash_summary *summary = &submission.summary;
    TRY(request_shape(request, &crash_summary_shape, summary));
    if (!id_is_valid(summary->report) || !summary->signature || summary->time < 0)
        return error_new(ERROR_INVALID, "this needs a signature, a time, and the report's id");

    TRY(commit(request, submit_summary, &submission));
    reply_shape(request, &receipt_shape, &submission.receipt);
    return NULL;
}

static struct error *submit_report(struct db *db, void *context)
{
    struct submission *submission = context;
    return db_submit_report(db, submission->staged, &submission->receipt, &submission->is_new);
}

static struct error *check_trace(void *staged)
{
    return staged_report_check_trace(staged);
}

/* The question may wait for a commit, so it is not asked on one of the few unpacking threads. */
static struct error *check_trace_if_needed(struct server *server, struct staged_report *staged)
{
    bool would_be_best = false;
    struct db *db = db_pool_take(server->quick_connections);
    AUTO(error) error = db_would_be_best(db, staged, &would_be_best);
    db_pool_give_back(server->quick_connections, db);
    return error || would_be_best ? unpackers_run(server->unpackers, check_trace, staged) : NULL;
}

static struct error *stage(void *context)
{
    struct submission *submission = context;
    const struct request *request = submission->request;
    const struct body *body = &request->body;
    g_autoptr(GBytes) file = NULL;
    if (body->file < 0)
        TRY(request_bytes(request, &file));
    else
        lseek(body->file, 0, SEEK_SET);

    return report_stage(file, body->file, request->server->options->most_unpacked,
                        &submission->staged);
}

static struct error *submit_unless_best(struct db *db, void *context)
{
    struct submission *submission = context;
    bool would_be_best = false;
    TRY(db_would_be_best(db, submission->staged, &would_be_best));
    return would_be_best ? NULL : submit_report(db, submission);
}

/* Most uploads are small and repeat a crash. Any other is left without a receipt. */
static struct error *store_as_sent(struct request *request, struct submission *submission)
{
    if (request->body.file >= 0)
        return NULL;

    g_autoptr(GBytes) file = NULL;
    TRY(request_bytes(request, &file));

    size_t limit = request->server->options->most_unpacked;
    AUTO(error) error = report_stage_as_sent(file, limit, &submission->staged);
    if (error)
        return error->kind == ERROR_TOO_LARGE ? NULL : g_steal_pointer(&error);
    return commit(request, submit_unless_best, submission);
}

static struct error *store_unpacked(struct request *request, struct submission *submission)
{
    g_clear_pointer(&submission->staged, staged_report_free);
    TRY(unpackers_run(request->server->unpackers, stage, submission));
    TRY(check_trace_if_needed(request->server, submission->staged));
    return commit(request, submit_report, submission);
}

struct error *post_report(struct request *request)
{
    SCOPED(submission) submission = {.request = request};
    TRY(store_as_sent(request, &submission));
    if (!submission.receipt.id)
        TRY(store_unpacked(request, &submission));

    reply_shape(request, &receipt_shape, &submission.receipt);
    request->reply.status = submission.is_new ? MHD_HTTP_CREATED : MHD_HTTP_OK;
    return NULL;
}
