#include "cli/output.h"
#include "cli/verb.h"
#include "core/base/paths.h"
#include "db/home_copy.h"

static struct error *run_backup(struct invocation *invocation)
{
    const char *folder = invocation->arguments[0];
    g_autofree char *home = path_of_home();
    TRY(home_copy(home, folder));

    print_line("Backed up %s in %s", home, folder);
    return NULL;
}

const struct verb verb_backup = {
    .name = "backup",
    .arguments = "FOLDER",
    .summary = "copy the home into a new folder, even while a server uses it",
    .details = "The copy has all that was stored when it began, and its database is checked. The "
               "home is not migrated, so this also serves before an upgrade.",
    .example = "crashtool backup /backups/crashtool-monday",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run_backup,
};
