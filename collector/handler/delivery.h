/* Takes a finished report to the spool, and has the tool store and send it. */
#pragma once

#include "core/journal/crash.h"
#include "core/report/report.h"

/*
 * Saves the report, or as much of it as is allowed, and offers it for upload with the application's
 * settings. Returns what the user is to be told, saved or not. The caller frees it.
 */
char *report_deliver(struct report *report, const struct crash_application *application);

/* Starts `crashtool collect`, and waits that long at most for it to have emptied the spool. */
void spool_collect(double seconds);
