#include "server/symbol_work.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/paths.h"
#include "db/symbol_sources.h"
#include "jobs/executor.h"

#define SHORTEST_PAUSE G_TIME_SPAN_SECOND
#define LONGEST_PAUSE (30 * G_TIME_SPAN_SECOND)

enum {
    /* Times the processor's time that a run took, so that a large folder is scanned less often. */
    PAUSE_FACTOR = 50
};

struct chore {
    GPid process; /* or 0 */
    gint64 next_start;
};

struct symbol_work {
    struct chore naming;
    struct chore fetching;
};

struct symbol_work *symbol_work_new(void)
{
    return g_new0(struct symbol_work, 1);
}

static gint64 microseconds(struct timeval time)
{
    return time.tv_sec * G_USEC_PER_SEC + time.tv_usec;
}

/* One that exits with an error has said why in the log. */
static struct error *reap(struct chore *chore)
{
    int status = 0;
    struct rusage usage = {0};
    if (!chore->process || wait4(chore->process, &status, WNOHANG, &usage) == 0)
        return NULL;

    gint64 pause = PAUSE_FACTOR * (microseconds(usage.ru_utime) + microseconds(usage.ru_stime));
    chore->process = 0;
    chore->next_start = g_get_monotonic_time() +
                        (status ? LONGEST_PAUSE : CLAMP(pause, SHORTEST_PAUSE, LONGEST_PAUSE));
    if (WIFSIGNALED(status))
        return error_new(ERROR_FAILED, "`crashtool symbols` was ended by SIG%s",
                         sigabbrev_np(WTERMSIG(status)) ?: "RT");
    return NULL;
}

static bool is_due(const struct chore *chore)
{
    return !chore->process && g_get_monotonic_time() >= chore->next_start;
}

static struct error *start(struct chore *chore, char *action, char *option)
{
    g_autofree char *tool = path_of_part("bin/crashtool");
    chore->next_start = g_get_monotonic_time() + LONGEST_PAUSE;

    GError *failure = NULL;
    if (!g_spawn_async(NULL, (char *[]){tool, "symbols", "--json", action, option, NULL}, NULL,
                       G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                       set_up_background_child, NULL, &chore->process, &failure))
        return error_from_glib(failure);
    return NULL;
}

struct error *symbol_work_tend(struct symbol_work *work, struct db *db)
{
    TRY(reap(&work->naming));
    TRY(reap(&work->fetching));
    if (!is_due(&work->naming) && !is_due(&work->fetching))
        return NULL;

    SCOPED(symbol_sources) sources = {0};
    TRY(db_symbol_sources(db, &sources));
    FOR_EACH (source, sources.rows) {
        if (is_due(&work->naming))
            TRY(start(&work->naming, "update", "--offline"));
        if (is_due(&work->fetching) && symbol_source_is_url(source->source))
            TRY(start(&work->fetching, "fetch", NULL));
    }
    return NULL;
}

static void stop(const struct chore *chore)
{
    if (!chore->process)
        return;

    kill(chore->process, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(chore->process, NULL, 0));
}

void symbol_work_free(struct symbol_work *work)
{
    stop(&work->naming);
    stop(&work->fetching);
    g_free(work);
}
