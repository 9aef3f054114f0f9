/* The steps that most verbs start with. */
#include "cli/output.h"
#include "cli/symbols.h"
#include "cli/verb.h"
#include "db/reports.h"
#include "triage/intake/intake.h"

struct error *invocation_open_db(struct invocation *invocation)
{
    if (invocation->db)
        return NULL;
    TRY(db_open_home(&invocation->db));

    SCOPED(string_list) problems = {0};
    struct error *error = intake_drain_spool(invocation->db, &problems);
    FOR_EACH (problem, problems)
        print_notice("%s", *problem);
    return error;
}

struct error *invocation_load_report(struct invocation *invocation, struct report **report)
{
    TRY(invocation_open_db(invocation));
    invocation_name_frames(invocation);

    g_autofree char *id = NULL;
    TRY(db_resolve_report(invocation->db, invocation->arguments[0], &id));
    return db_load_report(invocation->db, id, report);
}
