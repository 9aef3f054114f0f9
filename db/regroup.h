/*
 * Gives each bug of a kernel one bucket, by the site that a diagnosis names. A bucket stands for
 * the bug of its founder, its first captured report, and so its id and verdict stay with that bug.
 */
#pragma once

#include "db/db.h"

/* For a report whose diagnosis was just saved. Belongs in that transaction. */
MUST_CHECK struct error *db_regroup(struct db *db, const char *id);
