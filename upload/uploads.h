/* Sends the stored reports that have tickets in the outbox. */
#pragma once

#include "core/outbox/outbox.h"
#include "db/db.h"

/* Takes the report's id and the server's answer. */
#define KNOWN_CRASH_FORMAT "crash %s is known: %s"

/*
 * Those whose reports are stored, oldest first. It also holds the outbox to its bounds, and to the
 * reports that still exist. With no `db`, it gives those whose reports lie in the spool.
 */
MUST_CHECK struct error *uploads_list_waiting(struct db *db, struct tickets *waiting);

/* Tries each once, unless its server has asked for time, and updates and saves the tickets. */
MUST_CHECK struct error *uploads_send(struct db *db, struct tickets *plan);

/* Moves the reports of the spool into the database. */
typedef struct error *spool_drainer(struct db *db, struct string_list *problems);

/*
 * Leaves a process behind that sends what waits, and keeps trying for a quarter of an hour. Returns
 * after its first attempt, or after a moment. The caller must have no database open and no threads.
 * With no `drain`, reports are sent from the spool, and stay there.
 */
MUST_CHECK struct error *uploads_send_in_background(spool_drainer *drain);

/* Appends the tickets whose server said something new to the user; they now count as seen. */
MUST_CHECK struct error *uploads_take_news(struct tickets *news);
