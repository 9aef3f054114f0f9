/* A report's row, for the files of this folder that store its blobs in different ways. */
#pragma once

#include "core/base/digest.h"
#include "core/report/signature.h"
#include "db/db.h"

struct report_entry {
    const struct report *report;
    struct signature signature;
    struct digest json;
    struct digest lines;
    int64_t received; /* when it was uploaded, or 0 */

    char *instruction; /* its id in instructions.h, or NULL */
    char *bucket;
    int64_t number; /* stays 0 where its id is stored already */
};

void report_entry_clear(struct report_entry *entry);

/* Counts the crash, adds the row, and sets the last three fields. Belongs in a transaction. */
MUST_CHECK struct error *db_enter_report(struct db *db, struct report_entry *entry);
