/* Reads a stored report by its whole id. */
#pragma once

#include "core/report/report.h"
#include "db/db.h"

MUST_CHECK struct error *db_load_report(struct db *db, const char *id, struct report **report);

/* With an empty trace, and so quickly. */
MUST_CHECK struct error *db_load_report_facts(struct db *db, const char *id,
                                              struct report **report);

MAKES_ERROR struct error *no_such_report(const char *name);
