/* Stores the crashes in pasted text, for the command line and the server alike. */
#pragma once

#include "db/reports.h"
#include "import/import.h"

struct imported_report {
    char *id;
    char *bucket;
    char *title;
    bool is_new; /* else it was stored already */
};
DECLARE_SHAPE(imported_report)

struct imported {
    LIST_OF(struct imported_report) reports;
};
DECLARE_SHAPE(imported)

/*
 * Stores every crash in the text, mail or mbox, or none, and appends them to `imported`. Fails
 * with ERROR_TOO_LARGE past IMPORT_SIZE_LIMIT, and with ERROR_INVALID where there is no crash.
 */
MUST_CHECK struct error *paste_store(struct db *db, GBytes *text, struct imported *imported);

/*
 * The same for a file or standard input, which may also hold a report file or a core file: those
 * are untrusted. `executable`, which may be NULL, is a core's program.
 */
MUST_CHECK struct error *paste_store_from(struct db *db, int descriptor, const char *executable,
                                          struct imported *imported);
