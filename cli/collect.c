#include "cli/verb.h"

static struct error *run_collect(struct invocation *invocation)
{
    return invocation_open_db(invocation);
}

const struct verb verb_collect = {
    .name = "collect",
    .summary = "store what waits in the spool; the handler starts this after a crash",
    .example = "crashtool collect",
    .hidden = true,
    .run = run_collect,
};
