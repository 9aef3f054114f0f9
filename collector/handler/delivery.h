/* Takes a finished report to the spool, and has the tool store and send it. */
#pragma once

#include "core/journal/crash.h"
#include "core/report/report.h"

/*
 * Saves the report, or as much of it as is allowed, and offers it for upload with the application's
 * settings. Returns what the user is to be told, saved or not. The caller frees it.
 */
char *report_deliver(struct report *report, struct journal_crash *crash);

/* Whether to print that notice now: of the ranks of a job that have one crash, one does. */
bool notice_claim(const struct journal_crash *crash);

/* The tool as the user can type it; NULL where only the recorder is installed. The caller frees it.
 */
char *tool_command(void);

/*
 * Starts `crashtool collect`, and waits that long at most for it to have emptied the spool. Where
 * only the recorder is installed, it starts the sender, and reports stay in the spool.
 */
void spool_collect(double seconds);
