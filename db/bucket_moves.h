/* Moves crashes between buckets, with their counts and jobs. All belongs in a transaction. */
#pragma once

#include "db/counts.h"

MUST_CHECK struct error *db_move_crashes(struct db *db, const struct crash_choice *crashes,
                                         const char *to);

/* The bucket `from` goes. Its id and its key lead to `to` from now on. */
MUST_CHECK struct error *db_merge_buckets(struct db *db, const char *from, const char *to);

/* Merges two buckets of one bug. The newer of those that are untouched goes, if any is. */
MUST_CHECK struct error *db_unite_buckets(struct db *db, const char *first, const char *second);

/* Nobody has decided anything about it, so nothing is lost if it is merged into another. */
#define BUCKET_IS_UNTOUCHED                                                                        \
    "NOT is_inherited AND state = 'open' AND coalesce(note, link, fixed_in, reopened_by) IS NULL"  \
    " AND NOT EXISTS (SELECT 1 FROM buckets AS copy WHERE copy.duplicate_of = buckets.id)"
