/*
 * Fetches debug files from the debuginfod servers that were added to the home, and from no other:
 * DEBUGINFOD_URLS is not read, and redirects are not followed.
 */
#pragma once

#include "triage/symbols/sources.h"

/* Asks for the builds of db_builds_to_fetch(). A server that fails is noted, and is no error. */
MUST_CHECK struct error *debuginfod_fetch(struct db *db, bool only_due, symbols_logger *log,
                                          int *fetched);
