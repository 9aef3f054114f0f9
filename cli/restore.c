#include "cli/output.h"
#include "cli/verb.h"
#include "core/base/empty_folder.h"
#include "core/base/paths.h"
#include "db/home_copy.h"

static struct error *run_restore(struct invocation *invocation)
{
    const char *folder = invocation->arguments[0];
    g_autofree char *home = path_of_home();
    TRY(error_wrap(folder_check_empty(home), "cannot restore into CRASHTOOL_HOME"));
    TRY(home_copy(folder, home));

    print_line("Restored %s from %s", home, folder);
    return NULL;
}

const struct verb verb_restore = {
    .name = "restore",
    .arguments = "FOLDER",
    .summary = "make the home from a backup",
    .details = "The home must be empty or missing: stop its server, and move it aside. A damaged "
               "or unfinished backup is refused.",
    .example = "crashtool restore /backups/crashtool-monday",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run_restore,
};
