#include "cli/output.h"
#include "cli/verb.h"
#include "db/reports.h"

static struct error *run_rm(struct invocation *invocation)
{
    TRY(invocation_open_db(invocation));

    /* All names are resolved first, so that a wrong one removes nothing. */
    SCOPED(string_list) ids = {0};
    for (char **name = invocation->arguments; *name; name++) {
        g_autofree char *id = NULL;
        TRY(db_resolve_report(invocation->db, *name, &id));
        if (!string_list_has(&ids, id))
            string_list_add(&ids, "%s", id);
    }

    FOR_EACH (id, ids) {
        TRY(db_remove_report(invocation->db, *id));
        print_notice("removed report %s", *id);
    }
    return db_shrink(invocation->db);
}

const struct verb verb_rm = {
    .name = "rm",
    .arguments = "ID...",
    .summary = "remove reports, with their reproducers",
    .example = "crashtool rm last",
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .run = run_rm,
};
