#include "jobs/executor.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/paths.h"

enum {
    NICENESS = 10 /* taking reports in comes first */
};

void attempt_clear(struct attempt *attempt)
{
    g_free(attempt->progress);
    g_free(attempt->problem);
}

GStrv job_command(const struct job *job)
{
    const char *verb = job_kind_names[job->kind == JOB_RETEST ? JOB_REPLAY : job->kind];
    g_autofree char *tool = path_of_part("bin/crashtool");
    g_autofree char *device = g_strconcat("--device=", job->device, NULL);

    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, tool, verb, "--json", job->report, NULL);
    if (job->kind == JOB_RETEST)
        g_strv_builder_add_many(words, "--reproducer", "--store", NULL);
    if (job->kind == JOB_MINIMIZE)
        g_strv_builder_add(words, "--check-export");

    if (job->device)
        g_strv_builder_add(words, device);
    else if (job->kind == JOB_REPLAY || job->kind == JOB_RETEST)
        g_strv_builder_add(words, "--all-devices");
    return g_strv_builder_end(words);
}

void set_up_background_child(void *context G_GNUC_UNUSED)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpriority(PRIO_PROCESS, 0, NICENESS);

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}
