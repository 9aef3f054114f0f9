#include "collector/supervisor/supervisor.h"

#include <errno.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "collector/handler/delivery.h"
#include "collector/handler/parallel_job.h"
#include "collector/supervisor/recorded_environment.h"
#include "collector/supervisor/recorded_process.h"
#include "core/base/digest.h"
#include "core/base/files.h"

#define COLLECT_SECONDS 60.0

enum {
    TICK_MS = 100,
    /* A longer gap between ticks means that we were suspended, and the program with us. */
    LONGEST_TICK_US = G_USEC_PER_SEC,
    SOCKET_NAME_DIGITS = 24,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_BY_SIGNAL = 128,
};

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

struct supervisor {
    const struct supervision *supervision;
    int listener;
    int signals;
    GPtrArray *processes;
    pid_t child;
    bool has_ended;
    bool has_hung;
    bool saw_call;
    bool has_reported;
    struct parallel_job job; /* of the program itself */
    sigset_t signals_before;
    int status;
};

static struct error *listen_for_journals(const char *name, int *listener)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path + 1, name, sizeof address.sun_path - 1);
    socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name);

    *listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*listener < 0 || bind(*listener, (struct sockaddr *)&address, size) != 0 ||
        listen(*listener, SOMAXCONN) != 0)
        return error_from_errno("cannot open a local socket to watch the program");
    return NULL;
}

static struct error *start_child(struct supervisor *supervisor, char **environment)
{
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        sigaddset(&watched, passed_signals[i]);
    sigprocmask(SIG_BLOCK, &watched, &supervisor->signals_before);
    void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);

    supervisor->signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
    supervisor->child = supervisor->signals < 0 ? -1 : fork();
    if (supervisor->child != 0)
        return supervisor->child < 0 ? error_from_errno("cannot start the program") : NULL;

    char **command = supervisor->supervision->command;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &supervisor->signals_before, NULL);
    if (supervisor->supervision->output_to_stderr)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    execvpe(command[0], command, environment);

    int exit_status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    supervisor->supervision->tell(error_from_errno("cannot run %s", command[0])->message);
    _exit(exit_status);
}

/* Takes over the notice, which may be NULL. */
static void announce(struct supervisor *supervisor, const struct recorded_process *recorded,
                     char *notice)
{
    if (!notice)
        return;

    supervisor->has_reported = true;
    spool_collect(COLLECT_SECONDS);
    if (notice_claim(&recorded->file->journal->crash))
        supervisor->supervision->tell(notice);
    g_free(notice);
}

static void drop_process(struct supervisor *supervisor, guint index)
{
    const struct supervision *supervision = supervisor->supervision;
    struct recorded_process *recorded = supervisor->processes->pdata[index];
    supervisor->saw_call |= journal_file_progress(recorded->file).called;
    if (recorded->process == supervisor->child && !supervisor->job.rank)
        supervisor->job = parallel_job_of(&recorded->file->journal->crash);
    announce(supervisor, recorded, recorded_process_check_handler(recorded));

    if (supervision->always)
        announce(supervisor, recorded, recorded_process_report_run(recorded));
    struct report *run = supervision->keep_run ? recorded_process_run(recorded) : NULL;
    g_autofree char *crash = JOURNAL_TEXT(recorded->file->journal->crash.report_id);
    if (run)
        supervision->keep_run(run, crash, supervision->context);
    g_ptr_array_remove_index(supervisor->processes, index);
}

static void accept_processes(struct supervisor *supervisor)
{
    for (;;) {
        AUTO_FD connection = accept4(supervisor->listener, NULL, NULL, SOCK_CLOEXEC);
        if (connection < 0)
            return;
        struct recorded_process *recorded = recorded_process_receive(connection);
        if (!recorded)
            continue;

        /* The same process with a new journal has become another program. */
        for (guint i = supervisor->processes->len; i-- > 0;) {
            if (((struct recorded_process *)supervisor->processes->pdata[i])->process ==
                recorded->process)
                drop_process(supervisor, i);
        }
        g_ptr_array_add(supervisor->processes, recorded);
    }
}

/* What the terminal sends has reached the program already. */
static void pass_signals(const struct supervisor *supervisor)
{
    struct signalfd_siginfo info;
    while (read(supervisor->signals, &info, sizeof info) == sizeof info) {
        if (info.ssi_signo != SIGCHLD && info.ssi_code != SI_KERNEL &&
            (pid_t)info.ssi_pid != supervisor->child)
            kill(supervisor->child, (int)info.ssi_signo);
    }
}

/* Threads that were still ours to trace when their process was killed must be collected too. */
static void reap(struct supervisor *supervisor)
{
    int status;
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
        if (ended == supervisor->child && !WIFSTOPPED(status)) {
            supervisor->has_ended = true;
            supervisor->status = status;
        }
    }
}

/* Returns whether the process has ended. */
static bool check_process(struct supervisor *supervisor, struct recorded_process *recorded,
                          double elapsed)
{
    bool is_child = recorded->process == supervisor->child;
    bool has_ended = is_child ? supervisor->has_ended : recorded_process_has_ended(recorded);
    if (has_ended)
        recorded_process_await_handler(recorded);
    announce(supervisor, recorded, recorded_process_check_handler(recorded));

    if (has_ended) {
        recorded->status = is_child ? supervisor->status : recorded_process_status(recorded);
        announce(supervisor, recorded, recorded_process_check_death(recorded));
        if (!supervisor->supervision->keep_run)
            announce(supervisor, recorded, recorded_process_check_failure(recorded));
    } else if (supervisor->supervision->hang_timeout > 0) {
        char *notice =
            recorded_process_check_hang(recorded, elapsed, supervisor->supervision->hang_timeout);
        supervisor->has_hung |= notice && is_child;
        announce(supervisor, recorded, notice);
    }
    return has_ended;
}

static void await_event(const struct supervisor *supervisor)
{
    g_autofree struct pollfd *waited = g_new(struct pollfd, supervisor->processes->len + 2);
    nfds_t count = 0;
    waited[count++] = (struct pollfd){.fd = supervisor->listener, .events = POLLIN};
    waited[count++] = (struct pollfd){.fd = supervisor->signals, .events = POLLIN};
    for (guint i = 0; i < supervisor->processes->len; i++) {
        const struct recorded_process *recorded = supervisor->processes->pdata[i];
        waited[count++] = (struct pollfd){.fd = recorded->handle, .events = POLLIN};
    }
    poll(waited, count, TICK_MS);
}

static void watch(struct supervisor *supervisor)
{
    int64_t last_tick = g_get_monotonic_time();
    while (!supervisor->has_ended) {
        await_event(supervisor);
        pass_signals(supervisor);
        reap(supervisor);
        accept_processes(supervisor);

        int64_t now = g_get_monotonic_time();
        double elapsed = (double)MIN(now - last_tick, LONGEST_TICK_US) / G_USEC_PER_SEC;
        last_tick = now;
        for (guint i = supervisor->processes->len; i-- > 0;) {
            if (check_process(supervisor, supervisor->processes->pdata[i], elapsed))
                drop_process(supervisor, i);
        }
    }

    while (supervisor->processes->len > 0)
        drop_process(supervisor, 0);
}

static void explain_silence(const struct supervisor *supervisor)
{
    int status = supervisor->status;
    bool never_ran = WIFEXITED(status) && (WEXITSTATUS(status) == EXIT_NOT_FOUND ||
                                           WEXITSTATUS(status) == EXIT_CANNOT_RUN);
    if (supervisor->saw_call || never_ran)
        return;

    g_autofree char *notice =
        g_strdup_printf("saw no OpenCL or CUDA call from %s, so nothing was recorded",
                        supervisor->supervision->command[0]);
    supervisor->supervision->tell(notice);
}

static void point_to_check(const struct supervisor *supervisor)
{
    const struct supervision *supervision = supervisor->supervision;
    if (!supervisor->saw_call || supervisor->has_reported || supervision->keep_run ||
        !WIFEXITED(supervisor->status) || WEXITSTATUS(supervisor->status) == 0)
        return;
    if (parallel_job_has_crashed(&supervisor->job) ||
        !parallel_job_claim(&supervisor->job, "failed"))
        return;

    g_autofree char *tool = tool_command();
    g_autofree char *notice = g_strdup_printf(
        "the program failed with no crash or failed call to blame. To look for overruns and races, "
        "run it with `%s check`",
        tool);
    supervision->tell(notice);
}

static void supervisor_clear(struct supervisor *supervisor)
{
    descriptor_close(&supervisor->listener);
    descriptor_close(&supervisor->signals);
    g_ptr_array_unref(supervisor->processes);
    parallel_job_clear(&supervisor->job);
}

struct error *supervise(const struct supervision *supervision, int *status)
{
    SCOPED(supervisor) supervisor = {
        .supervision = supervision,
        .listener = -1,
        .signals = -1,
        .processes = g_ptr_array_new_with_free_func((GDestroyNotify)recorded_process_free),
    };
    g_autofree char *digits = random_hex(SOCKET_NAME_DIGITS);
    g_autofree char *socket_name = g_strconcat("crashtool-", digits, NULL);
    g_auto(GStrv) environment = NULL;
    TRY(recorded_environment(supervision, socket_name, &environment));
    TRY(listen_for_journals(socket_name, &supervisor.listener));
    TRY(start_child(&supervisor, environment));

    /* A reader that has gone must not change how we end. */
    signal(SIGPIPE, SIG_IGN);
    watch(&supervisor);
    explain_silence(&supervisor);
    point_to_check(&supervisor);

    /* The caller has more to do, and must be open to Ctrl-C. */
    if (supervision->keep_run)
        sigprocmask(SIG_SETMASK, &supervisor.signals_before, NULL);
    *status = supervisor.has_hung ? W_EXITCODE(EXIT_STATUS_HANG, 0) : supervisor.status;
    return NULL;
}

int end_like(int status)
{
    if (WIFEXITED(status))
        return WEXITSTATUS(status);

    /* A core dump of ours would overwrite the program's. */
    prctl(PR_SET_DUMPABLE, 0);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(status));
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(WTERMSIG(status));
    return EXIT_BY_SIGNAL + WTERMSIG(status);
}
