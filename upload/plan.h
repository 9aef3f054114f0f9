/* Decides which of this machine's reports a user's `crashtool upload` sends, and where. */
#pragma once

#include "core/outbox/outbox.h"
#include "db/db.h"

/*
 * Gives tickets with the settings that now apply, and saves none. `names` are reports, ending with
 * NULL. With none it means what waits, and the recent crashes for which consent was neither given
 * nor declined. `server` may be NULL.
 */
MUST_CHECK struct error *upload_plan_make(struct db *db, const char *server, char *const *names,
                                          struct tickets *plan);
