#include "triage/intake/intake.h"

#include <errno.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file_lock.h"
#include "core/base/files.h"
#include "core/base/paths.h"
#include "core/report/file.h"
#include "db/reports.h"
#include "triage/intake/pruning.h"

#define SET_ASIDE_SUFFIX ".unread"
#define SPOOL_LOCK "spool.lock"

static int64_t time_written(const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return 0;
    return status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
}

static int compare_age(const void *a, const void *b)
{
    int64_t first = time_written(*(char *const *)a);
    int64_t second = time_written(*(char *const *)b);
    return (first > second) - (first < second);
}

static bool is_own_file(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid();
}

/* One from a later version stays as it is, for that version to store. */
static void set_aside(const char *path, const struct error *error, struct string_list *problems)
{
    g_autofree char *aside = g_strconcat(path, SET_ASIDE_SUFFIX, NULL);
    bool is_beyond_help = error->kind == ERROR_INVALID || error->kind == ERROR_TOO_LARGE;
    if (is_beyond_help && rename(path, aside) == 0)
        string_list_add(problems, "%s; it is kept as %s", error->message, path_last_name(aside));
    else
        string_list_add(problems, "%s", error->message);
}

static struct error *store_file(struct db *db, const char *path, struct string_list *problems)
{
    AUTO(report) report = NULL;
    AUTO(error) unreadable = report_file_load(path, REPORT_UNPACKED_LIMIT, &report);
    if (unreadable) {
        /* A host's listing of the folder may still show what another host has stored. */
        if (access(path, F_OK) == 0 || (errno != ENOENT && errno != ESTALE))
            set_aside(path, unreadable, problems);
        return NULL;
    }

    report->trusted = is_own_file(path);
    TRY(error_wrap(db_add_report(db, report, NULL), "report %s stays in the spool", report->id));
    unlink(path);
    return NULL;
}

struct error *intake_drain_spool(struct db *db, struct string_list *problems)
{
    g_autofree char *spool = path_of_spool();
    g_auto(GStrv) waiting = NULL;
    TRY(folder_list(spool, REPORT_FILE_SUFFIX, &waiting));
    if (!waiting[0])
        return NULL;

    /* One process at a time, so that no report is unpacked twice. */
    g_autofree char *lock_path = path_in_home(SPOOL_LOCK);
    AUTO_FD lock = file_lock(lock_path, LOCK_EX);

    g_auto(GStrv) paths = NULL;
    TRY(folder_list(spool, REPORT_FILE_SUFFIX, &paths));
    qsort(paths, g_strv_length(paths), sizeof *paths, compare_age);
    for (char **path = paths; *path; path++)
        TRY(store_file(db, *path, problems));

    AUTO(error) unpruned = paths[0] ? home_keep_within_limit(db) : NULL;
    if (unpruned)
        string_list_add(problems, "%s", unpruned->message);
    return NULL;
}
