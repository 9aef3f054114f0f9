#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/report/symptoms/symptom.h"
#include "jobs/executor.h"
#include "runner/devices/devices.h"

#define NOTICE_PREFIX "crashtool: "

enum {
    PIPE_CAPACITY = 64 * 1024,
};

struct child {
    GPid pid;
    int output;
    int errors;
    gint64 deadline;
    bool has_answered; /* a verb prints its JSON only once it has done its work */
    char *last_line;
};

struct local_executor {
    struct executor executor;
    double time_limit;
    GHashTable *children; /* by handle */
};

static void child_free(void *pointer)
{
    struct child *child = pointer;
    kill(-child->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child->pid, NULL, 0));

    descriptor_close(&child->output);
    descriptor_close(&child->errors);
    g_free(child->last_line);
    g_free(child);
}

static struct error *list_devices(struct executor *executor G_GNUC_UNUSED,
                                  struct job_devices *devices)
{
    SCOPED(device_list) list = {0};
    TRY(devices_find(false, &list));
    FOR_EACH (device, list.devices) {
        if (!device->problem)
            *list_add(&devices->rows) = (struct job_device){
                .name = g_strdup(device->name),
                .api = g_strdup(api_id_names[device->api]),
                .driver = g_strdup(driver_name(&device->info)),
                .version = driver_release(&device->info),
            };
    }
    return NULL;
}

static struct error *start(struct executor *executor, struct db *db G_GNUC_UNUSED,
                           const struct job *job, char **handle)
{
    struct local_executor *local = (struct local_executor *)executor;
    g_auto(GStrv) command = job_command(job);
    g_autofree struct child *child = g_new0(struct child, 1);

    GError *failure = NULL;
    if (!g_spawn_async_with_pipes(NULL, command, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
                                  set_up_background_child, NULL, &child->pid, NULL, &child->output,
                                  &child->errors, &failure))
        return error_from_glib(failure);

    fcntl(child->output, F_SETFL, O_NONBLOCK);
    fcntl(child->errors, F_SETFL, O_NONBLOCK);
    child->deadline = g_get_monotonic_time() + (gint64)(local->time_limit * G_USEC_PER_SEC);

    *handle = g_strdup_printf("%d", child->pid);
    g_hash_table_insert(local->children, g_strdup(*handle), g_steal_pointer(&child));
    return NULL;
}

/* What waits in the pipe, or NULL. */
static char *read_waiting(int pipe)
{
    char text[PIPE_CAPACITY];
    ssize_t size = read(pipe, text, sizeof text);
    return size > 0 ? g_strndup(text, size) : NULL;
}

static void remember_last_line(struct child *child, const char *progress)
{
    g_autofree char *line = output_last_line(progress);
    size_t start = g_str_has_prefix(line, NOTICE_PREFIX) ? strlen(NOTICE_PREFIX) : 0;

    g_free(child->last_line);
    child->last_line = g_strdup(line + start);
}

static void judge_end(const struct child *child, const siginfo_t *end, struct attempt *attempt)
{
    if (end->si_code != CLD_EXITED) {
        attempt->state = ATTEMPT_LOST;
        attempt->problem = g_strdup_printf("it was ended by %s", signal_name(end->si_status));
    } else if (end->si_status == 0 || child->has_answered) {
        attempt->state = ATTEMPT_DONE;
    } else {
        attempt->state = ATTEMPT_FAILED;
        attempt->problem = g_strdup(child->last_line ? child->last_line : "it gave no reason");
    }
}

static struct attempt poll_child(struct executor *executor, const struct job *job)
{
    struct local_executor *local = (struct local_executor *)executor;
    struct child *child = g_hash_table_lookup(local->children, job->handle);

    /* It is reaped only when stopped, so that until then its group's number is nobody else's. */
    siginfo_t end = {0};
    waitid(P_PID, child->pid, &end, WEXITED | WNOHANG | WNOWAIT);

    struct attempt attempt = {.progress = read_waiting(child->errors)};
    if (attempt.progress)
        remember_last_line(child, attempt.progress);

    g_autofree char *answer = read_waiting(child->output);
    child->has_answered |= answer != NULL;

    if (end.si_pid) {
        judge_end(child, &end, &attempt);
    } else if (g_get_monotonic_time() > child->deadline) {
        attempt.state = ATTEMPT_LOST;
        attempt.problem = g_strdup_printf("it ran past the time limit of %g s", local->time_limit);
    }
    return attempt;
}

static void stop(struct executor *executor, const struct job *job)
{
    g_hash_table_remove(((struct local_executor *)executor)->children, job->handle);
}

static void free_executor(struct executor *executor)
{
    g_hash_table_unref(((struct local_executor *)executor)->children);
    g_free(executor);
}

struct executor *local_executor_new(int slots, double time_limit)
{
    struct local_executor *local = g_new0(struct local_executor, 1);
    local->executor = (struct executor){
        .slots = slots,
        .list_devices = list_devices,
        .start = start,
        .poll = poll_child,
        .stop = stop,
        .free = free_executor,
    };
    local->time_limit = time_limit;
    local->children = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, child_free);
    return &local->executor;
}
