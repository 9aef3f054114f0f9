#include "jobs/slurm/slurm.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/shape.h"

static const char *const final_states[] = {
    "COMPLETED", "FAILED",   "CANCELLED", "TIMEOUT", "NODE_FAIL", "OUT_OF_MEMORY",
    "BOOT_FAIL", "DEADLINE", "PREEMPTED", "REVOKED", NULL,
};

/*
 * Slurm's commands also take options from the environment. These would hide our jobs from squeue
 * and scancel, hold sbatch up until the job ends, or make an array of it.
 */
static GStrv command_environment(void)
{
    GStrv settings = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        if (g_str_has_prefix(*name, "SQUEUE_") || g_str_has_prefix(*name, "SCANCEL_"))
            settings = g_environ_unsetenv(settings, *name);
    }
    settings = g_environ_unsetenv(settings, "SBATCH_WAIT");
    return g_environ_unsetenv(settings, "SBATCH_ARRAY_INX");
}

/* Runs in the child. */
static void take_input(void *descriptor)
{
    dup2(*(int *)descriptor, STDIN_FILENO);

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static struct error *run(char **command, const char *input, char **output)
{
    AUTO_FD file = memfd_create("input", MFD_CLOEXEC);
    TRY(descriptor_write_all(file, input, strlen(input)));
    lseek(file, 0, SEEK_SET);

    g_auto(GStrv) settings = command_environment();
    g_autofree char *printed = NULL;
    g_autofree char *errors = NULL;
    GError *failure = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, command, settings, G_SPAWN_SEARCH_PATH, take_input, &file, &printed,
                      &errors, &status, &failure))
        return error_from_glib(failure);
    if (status != 0)
        return error_new(ERROR_FAILED, "%s failed: %s", command[0],
                         g_strdelimit(g_strchomp(errors), "\n", ' '));

    *output = g_steal_pointer(&printed);
    return NULL;
}

struct error *slurm_submit(const struct string_list *options, const char *script, char **id)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "sbatch", "--parsable", NULL);
    FOR_EACH (option, *options)
        g_strv_builder_add(words, *option);

    g_auto(GStrv) command = g_strv_builder_end(words);
    g_autofree char *answer = NULL;
    TRY(run(command, script, &answer));

    /* The cluster's name may follow. */
    size_t digits = strspn(answer, "0123456789");
    if (digits == 0)
        return error_new(ERROR_FAILED, "sbatch gave no job id");
    *id = g_strndup(answer, digits);
    return NULL;
}

struct error *slurm_states(GHashTable **states)
{
    char *command[] = {"squeue",       "--me",           "--all", "--noheader",
                       "--states=all", "--format=%i %T", NULL};
    g_autofree char *answer = NULL;
    TRY(run(command, "", &answer));

    *states = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *space = strchr(*line, ' ');
        if (space)
            g_hash_table_replace(*states, g_strndup(*line, space - *line), g_strdup(space + 1));
    }
    return NULL;
}

bool slurm_state_is_final(const char *state)
{
    return name_index(final_states, state) >= 0;
}

struct error *slurm_cancel(const char *id)
{
    g_autofree char *answer = NULL;
    return run((char *[]){"scancel", "--quiet", (char *)id, NULL}, "", &answer);
}
