/*
 * Puts reports in buckets, the groups of the same crash, and keeps track of each bucket's best. All
 * that writes belongs in a transaction. bucket_search.h reads them.
 */
#pragma once

#include "core/report/signature.h"
#include "db/db.h"

/* The bucket for crashes of that key and instruction id, which may be NULL. Else it gives NULL. */
MUST_CHECK struct error *db_find_bucket(struct db *db, const char *key, const char *instruction,
                                        char **bucket);

/* Else the bucket that a pasted crash fits, or a pasted crash's bucket, which it takes over. */
MUST_CHECK struct error *db_find_by_hint(struct db *db, const struct signature *signature,
                                         char **bucket);

/* The bucket that `name` stands for: the unique start of its id, a merged one's, or a crash's. */
MUST_CHECK struct error *db_resolve_bucket(struct db *db, const char *name, char **bucket);

/* An empty one, for crashes like the report's. */
MUST_CHECK struct error *db_make_bucket(struct db *db, const struct report *report,
                                        const struct signature *signature, char **bucket);

/*
 * Counts the crash in its bucket, which is made if need be. A pasted report joins the one bucket
 * that it fits, and a report that shows more takes over the first pasted bucket that fits it.
 */
MUST_CHECK struct error *db_count_crash(struct db *db, const struct report *report,
                                        const struct signature *signature, const char *instruction,
                                        char **bucket);

/* After its reports have changed: chooses the best anew, and the founder if that has gone. */
MUST_CHECK struct error *db_choose_reports(struct db *db, const char *bucket);

/* Adds to how much a report has to show, and makes it its bucket's best where it now is. */
MUST_CHECK struct error *db_raise_worth(struct db *db, const char *id, int worth);

/* Flags; a report with a higher one is worth more than any without. */
enum report_worth {
    WORTH_DIAGNOSED = 1 << 0, /* lowest, so that a report with more in it gets its turn */
    WORTH_CAPTURED = 1 << 1,
    WORTH_SOURCE = 1 << 2,
    WORTH_DATA = 1 << 3,
    WORTH_MINIMIZED = 1 << 4,
};

/* Of a report that has no findings yet. */
int worth_of(enum report_origin origin, enum report_content content);
