/* Reads crashes out of pasted text: what a debugger or a checker printed, bare or in mail. */
#pragma once

#include "core/report/report.h"

enum {
    IMPORT_SIZE_LIMIT = 4 << 20, /* in bytes */
    IMPORT_CRASH_LIMIT = 1000,   /* in one text */
};

/* Owns its reports. */
struct report_list {
    struct report **items;
    size_t count;
};

void report_list_clear(struct report_list *reports);

/* The refusal of text past IMPORT_SIZE_LIMIT, for a caller that stops reading there. */
MAKES_ERROR struct error *import_too_large(void);

/*
 * One report for each crash in the bytes, which may be text, a mail or an mbox: attached report
 * files, which are untrusted, and then the others in the order met. The id of those follows from
 * the crash alone, so a quoted copy has that of the original; for a crash that shows too little it
 * follows from the whole text. Fails with ERROR_TOO_LARGE past a
 * limit, and with ERROR_INVALID where there is no crash. Thread-safe.
 */
MUST_CHECK struct error *import_text(GBytes *input, struct report_list *reports);
