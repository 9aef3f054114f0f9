/*
 * The ids of diagnosed sites. Where a diagnosis found the statement but not what is wrong there,
 * the id is only the start of that of any explained bug in the statement. Belongs in a transaction.
 */
#pragma once

#include "core/report/report.h"
#include "db/db.h"

/*
 * The id for a report's `site`. An unexplained one takes that of the one explained bug that fits
 * it, and an explained one passes its own to an unexplained bucket that it fits.
 */
MUST_CHECK struct error *db_identify_site(struct db *db, const struct report *report,
                                          const char *site, char **id);
