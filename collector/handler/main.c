/*
 * crashtool-handler: the process that a faulting application starts, with its journal on
 * HANDLER_JOURNAL_DESCRIPTOR. It writes the report while the application waits.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "collector/handler/assemble.h"
#include "collector/handler/delivery.h"
#include "core/base/files.h"
#include "core/base/plain_text.h"

#define COLLECT_SECONDS 0.4

enum {
    /* The application gives up sooner; this is for a handler that has lost its application. */
    LIFETIME_SECONDS = 120,
    DEATH_WAIT_US = 2 * G_USEC_PER_SEC,
    DEATH_POLL_US = 500,
};

/* Every signal arrives blocked, and stays so: neither Ctrl-C nor a closed pipe loses a report. */
static void prepare_process(const struct journal_crash *crash)
{
    sigset_t alarm_only;
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    signal(SIGALRM, SIG_DFL);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);
    alarm(LIFETIME_SECONDS);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});

    g_setenv("DEBUGINFOD_TIMEOUT", "1", FALSE);
    g_setenv("DEBUGINFOD_MAXTIME", "2", FALSE);
    g_setenv("DEBUGINFOD_RETRY_LIMIT", "0", FALSE);

    /* CRASHTOOL_HOME may be relative to where the application started. */
    g_autofree char *folder = JOURNAL_TEXT(crash->folder);
    if (folder && chdir(folder) != 0)
        return;
}

/* Test runners point standard error at a nameless file, which dies with the process. */
static void print_notice(const struct journal_crash *crash, const char *notice)
{
    if (!notice_claim(crash))
        return;

    struct stat errors;
    bool is_captured =
        fstat(STDERR_FILENO, &errors) == 0 && S_ISREG(errors.st_mode) && errors.st_nlink == 0;
    AUTO_FD terminal = is_captured ? open("/dev/tty", O_WRONLY | O_NOCTTY | O_CLOEXEC) : -1;

    g_autofree char *line = plain_line(notice);
    dprintf(terminal >= 0 ? terminal : STDERR_FILENO, "crashtool: %s\n", line);
}

static void report_fault(struct journal_file *file, const struct stopped_threads *stopped)
{
    struct journal_crash *crash = &file->journal->crash;
    AUTO(report) report = assemble_fault(file, stopped);
    g_autofree char *notice = report_deliver(report, crash);

    int supervisor = crash->supervisor;
    if (supervisor <= 0 || kill(supervisor, 0) != 0) {
        crash->supervisor = 0;
        crash->state = CRASH_REPORTED;
        print_notice(crash, notice);
        spool_collect(COLLECT_SECONDS);
    }

    /* A notice, once the state says so, is what lets the application go. */
    g_strlcpy(crash->notice + 1, notice + 1, sizeof crash->notice - 1);
    crash->state = CRASH_REPORTED;
    crash->notice[0] = notice[0];
}

/* The process goes on and may yet fault, so no supervisor is told. */
static void report_as_asked(struct journal_file *file, const struct stopped_threads *stopped)
{
    struct journal_crash *crash = &file->journal->crash;
    AUTO(report) report = crash->is_requested
                              ? assemble_request(file, stopped)
                              : assemble_failure(file, crash->process_id, crash->exit_status);
    g_autofree char *notice = report ? report_deliver(report, crash) : NULL;
    crash->state = CRASH_REPORTED;
    if (notice) {
        print_notice(crash, notice);
        spool_collect(COLLECT_SECONDS);
    }
}

/* Were the other threads let go first, one of them could end the process in another way. */
static void await_death(const struct stopped_threads *stopped, int process)
{
    int64_t deadline = g_get_monotonic_time() + DEATH_WAIT_US;
    FOR_EACH (thread, stopped->list) {
        /* The first thread's end is only told after those of all others. */
        if (!thread->has_registers || (thread->id == process && stopped->list.count > 1))
            continue;

        siginfo_t event = {0};
        while (waitid(P_PID, thread->id, &event, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 &&
               event.si_pid == 0 && g_get_monotonic_time() < deadline)
            g_usleep(DEATH_POLL_US);
        return;
    }
}

int main(void)
{
    AUTO(journal_file) file = NULL;
    AUTO(error) error = journal_file_open(HANDLER_JOURNAL_DESCRIPTOR, &file);
    if (error) {
        fprintf(stderr, "crashtool: %s; this program is started by libcrashtool.so\n",
                error->message);
        return EXIT_FAILURE;
    }

    const struct journal_crash *crash = &file->journal->crash;
    prepare_process(crash);

    SCOPED(stopped_threads) stopped = {0};
    if (!crash->cautious)
        stopped = threads_stop(crash->process_id, crash->thread.thread_id);
    if (crash->state == CRASH_ASKED)
        report_as_asked(file, &stopped);
    else
        report_fault(file, &stopped);
    if (!crash->goes_on)
        await_death(&stopped, crash->process_id);
    return EXIT_SUCCESS;
}
