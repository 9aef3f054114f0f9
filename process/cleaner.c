#include "process/cleaner.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/scratch.h"
#include "process/processes.h"

enum {
    PARENT_ENDED = SIGUSR1,
    DISMISSED = SIGUSR2,

    MOST_ROUNDS = 200,
    ROUND_MICROSECONDS = 5000,
};

/* A job's children inherit this setting. One may start another before it is killed. */
static void stop_jobs_in(const char *folder)
{
    g_autofree char *setting = g_strconcat("TMPDIR=", folder, NULL);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        SCOPED(process_list) jobs = processes_with_setting(setting);
        if (jobs.count == 0)
            return;

        FOR_EACH (job, jobs)
            kill(job->id, SIGKILL);
        g_usleep(ROUND_MICROSECONDS);
    }
}

/* False where it is dismissed first. The parent's locks are gone once its last thread is. */
static bool await_end_of(pid_t parent)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, PARENT_ENDED);
    sigaddset(&awaited, DISMISSED);

    prctl(PR_SET_PDEATHSIG, PARENT_ENDED);
    while (getppid() == parent) {
        siginfo_t sent;
        if (sigwaitinfo(&awaited, &sent) == DISMISSED && sent.si_pid == parent)
            return false;
    }
    return true;
}

/* It keeps the standard output and error, so that whoever reads them to the end finds it done. */
G_NORETURN static void clean_after(pid_t parent)
{
    prctl(PR_SET_NAME, "crashtool-clean");
    setsid();
    close(STDIN_FILENO);
    closefrom(STDERR_FILENO + 1);

    scratch_remove_abandoned(stop_jobs_in);
    if (await_end_of(parent))
        scratch_remove_abandoned(stop_jobs_in);
    _exit(EXIT_SUCCESS);
}

struct error *cleaner_start(pid_t *cleaner)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);

    pid_t parent = getpid();
    *cleaner = fork();
    if (*cleaner == 0)
        clean_after(parent);

    struct error *error = *cleaner < 0 ? error_from_errno("cannot start a process") : NULL;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return error;
}

/* One that was killed and reaped meanwhile may have passed its number on. */
void cleaner_dismiss(pid_t cleaner)
{
    if (cleaner > 0 && waitpid(cleaner, NULL, WNOHANG) == 0 && kill(cleaner, DISMISSED) == 0)
        TEMP_FAILURE_RETRY(waitpid(cleaner, NULL, 0));
}
