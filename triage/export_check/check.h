/* Builds and runs an exported program as its reader would, before it is called a reproducer. */
#pragma once

#include "core/report/findings.h"
#include "db/db.h"

/*
 * Checks the program that `format` ("c" or "python") gives, in the sandbox and on the report's own
 * device, and stores the result in the database and in `findings`. A program that has been seen
 * to fault is not run again, and a report that gives no program is left alone. A check that cannot
 * be made is no error: it is stored with the reason.
 */
MUST_CHECK struct error *triage_check_export(struct db *db, const struct report *report,
                                             struct findings *findings, const char *format);
