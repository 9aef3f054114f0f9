/* Moves crashes between buckets, with their counts and jobs. All belongs in a transaction. */
#pragma once

#include "db/counts.h"

MUST_CHECK struct error *db_move_crashes(struct db *db, const struct crash_choice *crashes,
                                         const char *to);

/* The bucket `from` goes. Its id and its key lead to `to` from now on. */
MUST_CHECK struct error *db_merge_buckets(struct db *db, const char *from, const char *to);
