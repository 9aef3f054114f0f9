/* Decides which of this machine's reports go to a server, and sends them. */
#pragma once

#include "collector/upload/outbox.h"
#include "db/db.h"

/*
 * The tickets for what a user asks to send, with their settings as they now apply; nothing is
 * saved. `names` are reports, ending with NULL. With none it means what waits, and the recent
 * crashes for which consent was neither given nor declined. `server` may be NULL.
 */
MUST_CHECK struct error *uploads_plan(struct db *db, const char *server, char *const *names,
                                      struct tickets *plan);

/* Tries each once, unless its server has asked for time, and updates and saves the tickets. */
MUST_CHECK struct error *uploads_send(struct db *db, struct tickets *plan);

/*
 * For the process that a crash leaves behind: sends what waits, and keeps trying for a quarter of
 * an hour unless another process does so already.
 */
MUST_CHECK struct error *uploads_send_in_background(struct db *db);

/* The tickets whose server said something that the user has not seen; they now count as seen. */
MUST_CHECK struct error *uploads_take_news(struct tickets *news);
