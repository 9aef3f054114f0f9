/*
 * A diagnosis quotes frames and call sites. When its report gains names, it is reworded, which
 * spares another triage. Both functions belong in a transaction.
 */
#pragma once

#include "core/report/findings.h"
#include "db/db.h"

/* Keeps how the quotations differ between two forms of one report. */
MUST_CHECK struct error *db_add_rewordings(struct db *db, const struct report *unnamed,
                                           const struct report *named);

MUST_CHECK struct error *db_apply_rewordings(struct db *db, const char *id,
                                             struct diagnosis *diagnosis);
