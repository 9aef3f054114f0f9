#include "collector/handler/delivery.h"

#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/handler/parallel_job.h"
#include "collector/handler/reader/journal_file.h"
#include "collector/handler/report_quota.h"
#include "core/base/digest.h"
#include "core/base/files.h"
#include "core/base/paths.h"
#include "core/outbox/outbox.h"
#include "core/report/file.h"
#include "core/report/focus.h"
#include "core/report/signature.h"

enum {
    CALL_SIZE_ESTIMATE = 32,
    COLLECT_POLL_US = 2000,
    /* With nothing to send it ends at once, and then leaves the home quiet for whoever is next. */
    COLLECT_LINGER_SHARE = 30,
};

/* Counts bytes that several values share once, as the report file does. */
static uint64_t value_size(const struct value *value, GHashTable *seen)
{
    uint64_t size = 0;
    if (value->bytes && g_hash_table_add(seen, value->bytes))
        size = g_bytes_get_size(value->bytes);
    FOR_EACH (item, value->list)
        size += value_size(item, seen);
    return size;
}

static uint64_t trace_size(const struct trace *trace)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    uint64_t size = trace->calls.count * CALL_SIZE_ESTIMATE;
    FOR_EACH (call, trace->calls) {
        for (int i = 0; i < call_api(*call)->parameter_count; i++)
            size += value_size(&(*call)->arguments[i], seen);
    }
    return size;
}

static void drop_trace(struct report *report, const char *reason)
{
    trace_free(report->trace);
    report->trace = trace_new();
    report->content = CONTENT_STACK;
    report->fault.call_number = 0;
    report->fault.earliest_call_number = 0;
    string_list_add(&report->notes, "The calls and their data were not kept: %s.", reason);
}

static char *spool_file_of(const struct report *report)
{
    g_autofree char *spool = path_of_spool();
    return g_strconcat(spool, "/", report->id, REPORT_FILE_SUFFIX, NULL);
}

static struct error *save(struct report *report, const char *key)
{
    g_autofree char *spool = path_of_spool();
    struct report_quota quota;
    TRY(folder_make(spool));
    TRY(report_quota_book(key, trace_size(report->trace), report->time, &quota));
    if (quota.refused_before > 0) {
        string_list_add(&report->notes,
                        "%" PRIu64 " crashes before this one were counted but not saved.",
                        quota.refused_before);
    }

    g_autofree char *path = spool_file_of(report);
    AUTO(error) error = quota.with_trace ? report_file_save(report, path) : NULL;
    if (quota.with_trace && !error)
        return NULL;

    drop_trace(report, error ? "they could not be written"
                             : "the disk is short of room, or the day's limit is reached");
    return report_file_save(report, path);
}

static struct error *offer(const struct report *report, const struct parallel_job *job,
                           const struct crash_application *application)
{
    g_autofree char *server = JOURNAL_TEXT(application->server);
    g_autofree char *token = JOURNAL_TEXT(application->token);
    g_autofree char *consent = JOURNAL_TEXT(application->consent);
    return outbox_offer(report->id, job->launch, server, token, consent);
}

char *tool_command(void)
{
    g_autofree char *on_path = g_find_program_in_path("crashtool");
    if (on_path)
        return g_strdup("crashtool");

    g_autofree char *path = path_of_part("bin/crashtool");
    if (access(path, X_OK) != 0)
        return NULL;
    return strchr(path, ' ') ? g_shell_quote(path) : g_steal_pointer(&path);
}

static char *next_step(const struct report *report)
{
    g_autofree char *tool = tool_command();
    if (tool && focus_would_help(report))
        return g_strdup_printf("Next: %s show %s. The kernel's inputs were not all kept; to take "
                               "them: %s run --focus %s -- COMMAND",
                               tool, report->id, tool, report->id);
    if (tool)
        return g_strdup_printf("Next: %s show %s", tool, report->id);

    g_autofree char *file = spool_file_of(report);
    return g_strdup_printf("Its file is %s", file);
}

static char *what_happened(const struct signature *signature, const struct parallel_job *job)
{
    if (!job->name)
        return g_strdup(signature->title);
    return g_strdup_printf("%s on rank %s of job %s (not said again for other ranks)",
                           signature->title, job->rank, job->name);
}

static void set_topic(struct journal_crash *crash, const char *key, bool is_saved)
{
    g_autofree char *digest = id_from_text(key);
    g_snprintf(crash->topic, sizeof crash->topic, "%s %s", is_saved ? "saved" : "unsaved", digest);
}

char *report_deliver(struct report *report, struct journal_crash *crash)
{
    SCOPED(signature) signature = report_signature(report);
    SCOPED(parallel_job) job = parallel_job_of(crash);
    g_autofree char *event = what_happened(&signature, &job);
    if (report->fault.kind != FAULT_REQUESTED)
        parallel_job_note_crash(&job);

    /* A loop at one instruction must not use up the quota of another bug in that kernel. */
    g_autofree char *quota_key = g_strconcat(signature.key, report->fault.instruction, NULL);
    AUTO(error) unsaved = save(report, quota_key);
    set_topic(crash, signature.key, !unsaved);
    if (unsaved)
        return g_strdup_printf("%s; no report: %s", event, unsaved->message);

    if (report->fault.kind != FAULT_REQUESTED)
        g_strlcpy(crash->report_id, report->id, sizeof crash->report_id);
    AUTO(error) unsent = offer(report, &job, &crash->application);
    g_autofree char *remark =
        unsent ? g_strdup_printf(" (not to be sent: %s)", unsent->message) : g_strdup("");
    g_autofree char *next = next_step(report);
    return g_strdup_printf("%s; saved as report %s%s. %s", event, report->id, remark, next);
}

bool notice_claim(const struct journal_crash *crash)
{
    SCOPED(parallel_job) job = parallel_job_of(crash);
    g_autofree char *topic = JOURNAL_TEXT(crash->topic);
    return parallel_job_claim(&job, topic);
}

static bool spool_is_empty(void)
{
    g_autofree char *spool = path_of_spool();
    g_auto(GStrv) paths = NULL;
    AUTO(error) error = folder_list(spool, REPORT_FILE_SUFFIX, &paths);
    return error || !paths[0];
}

static void detach(void *unused G_GNUC_UNUSED)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
}

void spool_collect(double seconds)
{
    g_autofree char *tool = path_of_part("bin/crashtool");
    g_autofree char *sender = path_of_helper("sender");
    char **command =
        access(tool, X_OK) == 0 ? (char *[]){tool, "collect", NULL} : (char *[]){sender, NULL};
    GPid collector;
    GSpawnFlags flags =
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;

    /* Where it cannot be started, the next verb drains the spool. */
    if (spool_is_empty() ||
        !g_spawn_async(NULL, command, NULL, flags, detach, NULL, &collector, NULL))
        return;

    int64_t limit = seconds * G_USEC_PER_SEC;
    int64_t deadline = g_get_monotonic_time() + limit;
    while (waitpid(collector, NULL, WNOHANG) == 0 && g_get_monotonic_time() < deadline) {
        if (spool_is_empty())
            deadline = MIN(deadline, g_get_monotonic_time() + limit / COLLECT_LINGER_SHARE);
        g_usleep(COLLECT_POLL_US);
    }
}
