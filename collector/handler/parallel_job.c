#include "collector/handler/parallel_job.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/base/digest.h"
#include "core/base/files.h"
#include "core/base/paths.h"

/* An empty file for each topic that a job's user has been told of. */
#define MARKS_FOLDER "told"
#define CRASH_TOPIC "a crash"

enum {
    MARK_SECONDS = 60 * 60
};

/* The innermost launcher comes first: its ranks inherit the variables of those around it. */
static const char *const rank_variables[] = {
    "OMPI_COMM_WORLD_RANK", "PMI_RANK",       "PMIX_RANK",    "MV2_COMM_WORLD_RANK",
    "PALS_RANKID",          "FLUX_TASK_RANK", "SLURM_PROCID", NULL,
};
static const char *const launch_variables[] = {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid",
                                               "PALS_APID", NULL};
static const char *const job_variables[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID",
                                            NULL};

/* As it was when recording began; or NULL. The caller frees it. */
static char *variable_of(const struct journal_crash *crash, const char *name)
{
    g_autofree char *prefix = g_strconcat(name, "=", NULL);
    const char *end = crash->environment + sizeof crash->environment;
    for (const char *next = crash->environment; next < end && *next;) {
        size_t length = strnlen(next, end - next);
        if (length > strlen(prefix) && strncmp(next, prefix, strlen(prefix)) == 0)
            return g_strndup(next + strlen(prefix), MIN(length - strlen(prefix), CRASH_TEXT_SIZE));
        next += length + 1;
    }
    return NULL;
}

static char *first_variable(const struct journal_crash *crash, const char *const *names)
{
    char *value = NULL;
    for (; *names && !value; names++)
        value = variable_of(crash, *names);
    return value;
}

/* Open MPI 5 has a host's name in its id, which no report may hold. */
static char *launcher_id(const struct journal_crash *crash)
{
    g_autofree char *id = first_variable(crash, launch_variables);
    if (!id)
        return crash->launcher > 0 ? g_strdup_printf("%d", crash->launcher) : NULL;
    return id[strspn(id, "0123456789")] ? id_from_text(id) : g_steal_pointer(&id);
}

struct parallel_job parallel_job_of(const struct journal_crash *crash)
{
    g_autofree char *rank = first_variable(crash, rank_variables);
    g_autofree char *launcher = launcher_id(crash);
    g_autofree char *step = variable_of(crash, "SLURM_STEP_ID");

    /* Slurm gives a batch script a rank too, but no step. */
    g_autofree char *slurm_rank = variable_of(crash, "SLURM_PROCID");
    if (!rank || (slurm_rank && !step && !launcher && strcmp(rank, slurm_rank) == 0))
        return (struct parallel_job){0};

    /* PBS puts its server's name after the number. */
    g_autofree char *scheduled = first_variable(crash, job_variables);
    if (scheduled)
        scheduled[strcspn(scheduled, ".")] = '\0';

    /* MPICH has a launcher on each node, and one step for them all. */
    const char *run = step && crash->launcher ? NULL : launcher;
    const char *name = scheduled ?: launcher;
    return (struct parallel_job){
        .rank = g_steal_pointer(&rank),
        .name = g_strdup(name),
        .launch = name ? g_strjoin("|", name, step ?: "", run, NULL) : NULL,
    };
}

void parallel_job_clear(struct parallel_job *job)
{
    g_free(job->rank);
    g_free(job->name);
    g_free(job->launch);
}

/* ---- Marks */

static char *mark_path(const struct parallel_job *job, const char *topic)
{
    g_autofree char *folder = path_in_home(MARKS_FOLDER);
    g_autofree char *both = g_strjoin("\n", job->launch, topic, NULL);
    g_autofree char *name = id_from_text(both);
    return g_build_filename(folder, name, NULL);
}

static bool is_fresh(const char *mark)
{
    struct stat status;
    return stat(mark, &status) == 0 && status.st_mtime > time(NULL) - MARK_SECONDS;
}

static void remove_old_marks(const char *folder)
{
    g_auto(GStrv) marks = NULL;
    AUTO(error) error = folder_list(folder, "", &marks);
    for (char **mark = marks; !error && *mark; mark++) {
        if (!is_fresh(*mark))
            unlink(*mark);
    }
}

bool parallel_job_claim(const struct parallel_job *job, const char *topic)
{
    if (!job->launch)
        return true;

    g_autofree char *folder = path_in_home(MARKS_FOLDER);
    g_autofree char *path = mark_path(job, topic);
    if (is_fresh(path))
        return false;

    /* Where no mark can be made, a line too many is better than none. */
    error_free(folder_make(folder));
    remove_old_marks(folder);
    AUTO_FD mark = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return mark >= 0 || errno != EEXIST;
}

void parallel_job_note_crash(const struct parallel_job *job)
{
    parallel_job_claim(job, CRASH_TOPIC);
}

bool parallel_job_has_crashed(const struct parallel_job *job)
{
    g_autofree char *path = job->launch ? mark_path(job, CRASH_TOPIC) : NULL;
    return path && is_fresh(path);
}
