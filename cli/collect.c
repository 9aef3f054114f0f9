#include "cli/verb.h"
#include "triage/intake/intake.h"
#include "upload/uploads.h"

static struct error *run_collect(struct invocation *invocation)
{
    TRY(invocation_open_db(invocation));
    g_clear_pointer(&invocation->db, db_free);
    return uploads_send_in_background(intake_drain_spool);
}

const struct verb verb_collect = {
    .name = "collect",
    .summary = "store and send what waits; the handler starts this after a crash",
    .example = "crashtool collect",
    .hidden = true,
    .run = run_collect,
};
