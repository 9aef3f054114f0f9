/* Names the frames of stored reports from the home's debug files. Any number may run at once. */
#pragma once

#include "triage/symbols/sources.h"

/*
 * Looks for new files and new reports, and counts those that gain names. It asks no server, and in
 * a home without sources it does nothing.
 */
MUST_CHECK struct error *symbols_update(struct db *db, symbols_logger *log, int *named);

/* A step of that: notes which builds the reports that are new have unnamed frames of. */
MUST_CHECK struct error *symbols_examine_reports(struct db *db);
