#include "triage/intake/pruning.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/paths.h"
#include "core/base/sizes.h"
#include "core/outbox/outbox.h"
#include "core/report/file.h"
#include "db/counts.h"

static struct error *read_limit(const char *size, uint64_t *limit)
{
    if (size)
        return size_parse(size, limit);

    const char *setting = g_getenv(KEEP_SIZE_VARIABLE);
    return error_wrap(size_parse(setting && *setting ? setting : USUAL_KEEP_SIZE, limit),
                      KEEP_SIZE_VARIABLE);
}

static struct error *list_unsent(struct string_list *ids)
{
    SCOPED(tickets) tickets = {0};
    TRY(outbox_list(&tickets));
    FOR_EACH (ticket, tickets.rows) {
        if (ticket->state == TICKET_WAITING)
            string_list_add(ids, "%s", ticket->report);
    }
    return NULL;
}

/* A handler that is killed as it writes leaves the start of a file. No live one takes a day. */
static struct error *remove_unfinished_files(void)
{
    g_autofree char *spool = path_of_spool();
    g_auto(GStrv) paths = NULL;
    TRY(folder_list(spool, "", &paths));

    for (char **path = paths; *path; path++) {
        struct stat status;
        if (strstr(path_last_name(*path), REPORT_FILE_SUFFIX ".part-") &&
            lstat(*path, &status) == 0 && status.st_mtime < time(NULL) - SECONDS_IN_A_DAY)
            unlink(*path);
    }
    return NULL;
}

struct error *home_prune(struct db *db, const char *size, bool includes_inherited,
                         struct pruning *pruning)
{
    SCOPED(string_list) unsent = {0};
    SCOPED(string_list) removed = {0};
    struct pruning_request request = {
        .includes_inherited = includes_inherited, .kept = &unsent, .removed = &removed};
    TRY(read_limit(size, &request.limit));
    TRY(list_unsent(&unsent));
    TRY(remove_unfinished_files());
    TRY(db_prune(db, &request, pruning));

    FOR_EACH (id, removed)
        outbox_remove(*id);
    return NULL;
}

struct error *home_keep_within_limit(struct db *db)
{
    struct pruning pruning;
    return error_wrap(home_prune(db, NULL, false, &pruning), "the home was not pruned");
}
