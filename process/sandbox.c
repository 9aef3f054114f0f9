#include "process/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/scratch.h"
#include "process/bubblewrap.h"
#include "process/obstacles.h"
#include "process/processes.h"
#include "process/system_calls.h"

#define SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin"
#define GAP_IN_OUTPUT "\n[...]\n"

/* Under a smaller stack any program faults, and a larger one stands for "unlimited". */
#define LEAST_STACK_LIMIT ((uint64_t)256 << 10)
#define MOST_STACK_LIMIT ((uint64_t)1 << 30)

enum {
    DEFAULT_TIME_LIMIT = 60,
    POLL_MILLISECONDS = 10,
    LIMIT_CHECK_MICROSECONDS = 250 * 1000,
    OUTPUT_KEPT = 1 << 20, /* at the start, and as much at the end */
    OUTPUT_CHUNK = 64 << 10,
};

struct sandbox {
    pid_t process;
    int exit_notice; /* readable once the process has ended; -1 on old kernels */
    int output_pipe; /* -1 once closed */
    GString *output;
    GStrv folders; /* that it can write */
    bool confined;
    const char *passed_limit;
    int64_t next_limit_check;
};

void sandbox_job_clear(struct sandbox_job *job)
{
    g_clear_pointer(&job->shared_folder, g_free);
    string_list_clear(&job->command);
    string_list_clear(&job->environment);
    string_list_clear(&job->readable);
    string_list_clear(&job->device_nodes);
}

void sandbox_result_clear(struct sandbox_result *result)
{
    g_free(result->output);
    *result = (struct sandbox_result){0};
}

char *output_last_line(const char *output)
{
    g_autofree char *text = g_strchomp(g_strdup(output));
    const char *line_end = strrchr(text, '\n');
    return g_strdup(line_end ? line_end + 1 : text);
}

/* ---- Starting */

static bool needs_confinement(bool trusted)
{
    return !trusted && g_strcmp0(g_getenv(SANDBOX_SETTING), "off") != 0;
}

static GStrv environment_of(const struct sandbox_job *job, bool confined)
{
    const char *path = confined ? NULL : g_getenv("PATH");
    GStrv settings = g_environ_setenv(NULL, "PATH", path ? path : SYSTEM_PATH, TRUE);
    settings = g_environ_setenv(settings, "HOME", job->folder, TRUE);

    FOR_EACH (setting, job->environment) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        if (parts[0] && parts[1])
            settings = g_environ_setenv(settings, parts[0], parts[1], TRUE);
    }

    /* The cleaner knows a job's processes by this. */
    return g_environ_setenv(settings, "TMPDIR", job->folder, TRUE);
}

static struct error *command_of(const struct sandbox_job *job, bool confined,
                                struct string_list *words)
{
    const char *name = job->command.items[0];
    g_autofree char *program = strchr(name, '/') ? g_canonicalize_filename(name, job->folder)
                                                 : g_find_program_in_path(name);
    if (!program || access(program, X_OK) != 0)
        return error_new(ERROR_NOT_FOUND, "cannot find the program %s; install it", name);

    if (confined)
        *words = bubblewrap_words(job, program);
    string_list_add(words, "%s", program);
    for (size_t i = 1; i < job->command.count; i++)
        string_list_add(words, "%s", job->command.items[i]);
    *list_add(words) = NULL;
    return NULL;
}

struct child_setup {
    const struct sandbox_job *job;
    bool confined;
    uint64_t memory_limit;
};

static void set_limit(int resource, uint64_t value, bool for_good)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = MIN(value, limit.rlim_max);
    if (for_good)
        limit.rlim_max = limit.rlim_cur;
    setrlimit(resource, &limit);
}

/* Between fork and exec, so SIGNAL-SAFE. */
static void prepare_child(void *context)
{
    const struct child_setup *setup = context;
    prctl(PR_SET_PDEATHSIG, SIGKILL);

    /* A session of its own would also be scheduled on its own, whatever our niceness. */
    if (setup->confined)
        setsid();
    else if (!setup->job->interactive)
        setpgid(0, 0);

    uint64_t stack = setup->job->stack_limit;
    if (stack >= LEAST_STACK_LIMIT)
        set_limit(RLIMIT_STACK, stack <= MOST_STACK_LIMIT ? stack : RLIM_INFINITY, false);

    set_limit(RLIMIT_CORE, 0, true);
    if (setup->confined)
        set_limit(RLIMIT_FSIZE, SANDBOX_FILE_LIMIT, true);
    if (setup->confined && SANDBOX_LIMITS_DATA)
        set_limit(RLIMIT_DATA, setup->memory_limit, true);
}

/* `output` is -1 for our own streams. */
static struct error *spawn(const struct sandbox_job *job, bool confined, int output, pid_t *process)
{
    SCOPED(string_list) words = {0};
    TRY(command_of(job, confined, &words));
    g_auto(GStrv) settings = environment_of(job, confined);

    AUTO_FD filter = -1;
    if (confined)
        TRY(system_call_filter_open(&filter));

    size_t count = job->descriptor_count + confined;
    g_autofree int *sources = g_new(int, count);
    g_autofree int *targets = g_new(int, count);
    for (size_t i = 0; i < count; i++) {
        sources[i] = i < job->descriptor_count ? job->descriptors[i] : filter;
        targets[i] = FIRST_PASSED_DESCRIPTOR + (int)i;
    }

    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH | G_SPAWN_CLOEXEC_PIPES |
                        (job->interactive ? G_SPAWN_CHILD_INHERITS_STDIN : 0);
    struct child_setup setup = {job, confined, sandbox_memory_limit()};
    GError *failure = NULL;
    if (!g_spawn_async_with_pipes_and_fds(job->folder, (const char *const *)words.items,
                                          (const char *const *)settings, flags, prepare_child,
                                          &setup, -1, output, output, sources, targets, count,
                                          process, NULL, NULL, NULL, &failure))
        return error_from_glib(failure);
    return NULL;
}

static struct error *launch(const struct sandbox_job *job, bool confined, struct sandbox **started)
{
    int ends[2] = {-1, -1};
    if (!job->interactive && pipe2(ends, O_CLOEXEC) != 0)
        return error_from_errno("cannot make a pipe");

    AUTO_FD reader = ends[0];
    AUTO_FD writer = ends[1];
    pid_t process = 0;
    TRY(spawn(job, confined, writer, &process));
    if (reader >= 0)
        fcntl(reader, F_SETFL, O_NONBLOCK);

    *started = g_new(struct sandbox, 1);
    **started = (struct sandbox){
        .process = process,
        .exit_notice = (int)syscall(SYS_pidfd_open, process, 0),
        .output_pipe = g_steal_fd(&reader),
        .output = g_string_new(NULL),
        .folders = g_strdupv((char *[]){(char *)job->folder, job->shared_folder, NULL}),
        .confined = confined,
        .next_limit_check = g_get_monotonic_time() + LIMIT_CHECK_MICROSECONDS,
    };
    return NULL;
}

struct error *sandbox_start(const struct sandbox_job *job, struct sandbox **sandbox)
{
    TRY(sandbox_check(job->trusted));
    return launch(job, needs_confinement(job->trusted), sandbox);
}

/* ---- Watching */

/* Reads a bounded amount, so that a flood cannot keep us from the clock. */
static void gather_output(struct sandbox *sandbox)
{
    for (size_t total = 0; sandbox->output_pipe >= 0 && total < OUTPUT_KEPT;) {
        char chunk[OUTPUT_CHUNK];
        ssize_t got = read(sandbox->output_pipe, chunk, sizeof chunk);
        if (got == 0)
            descriptor_close(&sandbox->output_pipe);
        if (got <= 0)
            break;

        for (ssize_t i = 0; i < got; i++)
            chunk[i] = chunk[i] ? chunk[i] : ' ';
        g_string_append_len(sandbox->output, chunk, got);
        total += got;
    }

    if (sandbox->output->len > 3 * OUTPUT_KEPT) {
        g_string_erase(sandbox->output, OUTPUT_KEPT, sandbox->output->len - 2 * OUTPUT_KEPT);
        g_string_insert(sandbox->output, OUTPUT_KEPT, GAP_IN_OUTPUT);
    }
}

/* It is not reaped, so that its number stays ours to kill by. */
static bool has_ended(const struct sandbox *sandbox, siginfo_t *end)
{
    *end = (siginfo_t){0};
    return waitid(P_PID, sandbox->process, end, WEXITED | WNOHANG | WNOWAIT) != 0 || end->si_pid;
}

/* Bubblewrap's death ends its whole namespace. */
static void kill_all(const struct sandbox *sandbox)
{
    kill(-sandbox->process, SIGKILL);
    kill(sandbox->process, SIGKILL);
}

static bool enforce_limits(struct sandbox *sandbox)
{
    if (!sandbox->confined || g_get_monotonic_time() < sandbox->next_limit_check)
        return true;

    sandbox->passed_limit = sandbox_passed_limit(sandbox->process, sandbox->folders);
    sandbox->next_limit_check = g_get_monotonic_time() + LIMIT_CHECK_MICROSECONDS;
    if (!sandbox->passed_limit)
        return true;

    kill_all(sandbox);
    g_string_append_printf(sandbox->output, "\nit passed the sandbox's limit on %s\n",
                           sandbox->passed_limit);
    return false;
}

enum sandbox_event sandbox_wait(struct sandbox *sandbox, int descriptor, double seconds,
                                const atomic_bool *cancel)
{
    g_autoptr(GTimer) timer = g_timer_new();
    for (;;) {
        struct pollfd watched[] = {
            {descriptor, POLLIN, 0},
            {sandbox->output_pipe, POLLIN, 0},
            {sandbox->exit_notice, POLLIN, 0},
        };
        poll(watched, G_N_ELEMENTS(watched), seconds > 0 ? POLL_MILLISECONDS : 0);

        siginfo_t end;
        bool ended = has_ended(sandbox, &end);
        gather_output(sandbox);
        if (watched[0].revents || (ended && poll(watched, 1, 0) > 0))
            return SANDBOX_READABLE;
        if (ended)
            return SANDBOX_ENDED;
        if (cancel && *cancel)
            return SANDBOX_CANCELLED;
        if (g_timer_elapsed(timer, NULL) >= seconds)
            return SANDBOX_TIMED_OUT;
        if (!enforce_limits(sandbox))
            return SANDBOX_OVER_LIMIT;
    }
}

const GString *sandbox_output(const struct sandbox *sandbox)
{
    return sandbox->output;
}

char *sandbox_take_output(struct sandbox *sandbox)
{
    gather_output(sandbox);
    char *output = g_strdup(sandbox->output->str);
    g_string_truncate(sandbox->output, 0);
    return output;
}

void sandbox_free(struct sandbox *sandbox)
{
    if (!sandbox)
        return;

    kill_all(sandbox);
    TEMP_FAILURE_RETRY(waitpid(sandbox->process, NULL, 0));
    descriptor_close(&sandbox->exit_notice);
    descriptor_close(&sandbox->output_pipe);
    g_string_free(sandbox->output, TRUE);
    g_strfreev(sandbox->folders);
    g_free(sandbox);
}

/* ---- Running to the end */

static atomic_bool interrupted;

static void note_interrupt(G_GNUC_UNUSED int signal)
{
    interrupted = true;
}

/* A confined job has a session of its own, so that it cannot type into our terminal. */
static void pass_interrupt(const struct sandbox *sandbox)
{
    enum {
        AFTER_BUBBLEWRAP_AND_ITS_INIT = 2
    };
    SCOPED(process_list) family = process_family(sandbox->process);
    if (sandbox->confined && family.count > AFTER_BUBBLEWRAP_AND_ITS_INIT)
        kill(family.items[AFTER_BUBBLEWRAP_AND_ITS_INIT].id, SIGINT);
}

static enum sandbox_event wait_for_person(struct sandbox *sandbox)
{
    sighandler_t earlier = signal(SIGINT, note_interrupt);
    enum sandbox_event event;
    while ((event = sandbox_wait(sandbox, -1, G_MAXDOUBLE, &interrupted)) == SANDBOX_CANCELLED) {
        interrupted = false;
        pass_interrupt(sandbox);
    }
    signal(SIGINT, earlier);
    return event;
}

static void read_end(const struct sandbox *sandbox, struct sandbox_result *result)
{
    siginfo_t end;
    has_ended(sandbox, &end);

    /* Bubblewrap tells of a signal as a shell does. */
    int told_signal = end.si_status - SIGNAL_STATUS_BASE;
    if (end.si_code != CLD_EXITED)
        result->signal = end.si_status;
    else if (sandbox->confined && told_signal > 0 && told_signal < NSIG)
        result->signal = told_signal;
    else
        result->status = end.si_status;
}

static struct error *run(const struct sandbox_job *job, bool confined,
                         struct sandbox_result *result)
{
    AUTO(sandbox) sandbox = NULL;
    TRY(launch(job, confined, &sandbox));
    g_assert(sandbox);

    double seconds = job->time_limit > 0 ? job->time_limit : DEFAULT_TIME_LIMIT;
    enum sandbox_event event = job->interactive ? wait_for_person(sandbox)
                                                : sandbox_wait(sandbox, -1, seconds, job->cancel);
    if (event == SANDBOX_OVER_LIMIT)
        return error_new(ERROR_TOO_LARGE, "%s passed the sandbox's limit on %s",
                         job->command.items[0], sandbox->passed_limit);

    *result = (struct sandbox_result){
        .timed_out = event == SANDBOX_TIMED_OUT,
        .cancelled = event == SANDBOX_CANCELLED,
        .output = sandbox_take_output(sandbox),
    };
    if (event == SANDBOX_ENDED)
        read_end(sandbox, result);
    else
        result->signal = SIGKILL;
    return NULL;
}

struct error *sandbox_run(const struct sandbox_job *job, struct sandbox_result *result)
{
    TRY(sandbox_check(job->trusted));
    return run(job, needs_confinement(job->trusted), result);
}

/* Leaves `complaint` alone where it works. */
static struct error *try_bubblewrap(char **complaint)
{
    AUTO(scratch) scratch = NULL;
    TRY(scratch_new(&scratch));
    SCOPED(sandbox_job) job = {.folder = scratch->path};
    string_list_add(&job.command, "/bin/true");

    SCOPED(sandbox_result) result = {0};
    TRY(run(&job, true, &result));
    if (result.signal || result.status)
        *complaint = *result.output ? g_strndup(result.output, strcspn(result.output, "\n"))
                                    : g_strdup("bwrap failed");
    return NULL;
}

struct error *sandbox_try(const char **remedy)
{
    g_autofree char *bubblewrap = g_find_program_in_path("bwrap");
    g_autofree char *complaint = NULL;
    if (bubblewrap)
        TRY(try_bubblewrap(&complaint));
    if (bubblewrap && !complaint)
        return NULL;

    struct obstacle obstacle = obstacle_of(complaint, KERNEL_SETTINGS);
    *remedy = obstacle.remedy;
    if (obstacle.reason && complaint)
        return error_new(ERROR_FAILED, "%s (%s)", obstacle.reason, complaint);
    return error_new(ERROR_FAILED, "%s", obstacle.reason ?: complaint);
}

struct error *sandbox_check(bool trusted)
{
    static atomic_bool works;
    if (works || !needs_confinement(trusted))
        return NULL;

    const char *remedy = "mend that";
    AUTO(error) problem = sandbox_try(&remedy);
    works = !problem;
    if (works)
        return NULL;
    return error_new(ERROR_FAILED,
                     "this report came from outside, and there is no sandbox to run it in: %s; %s, "
                     "or pass --no-sandbox if you trust its sender",
                     problem->message, remedy);
}
