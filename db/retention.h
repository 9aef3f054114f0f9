/*
 * Prunes what clients have uploaded. Counts, reproducers and each bucket's first and best reports
 * stay; an old report that has a reproducer loses only its data. pruning.h is for all other
 * reports.
 */
#pragma once

#include "db/db.h"

/* 0 is no bound. */
struct retention {
    double days;
    uint64_t size; /* of the database, in bytes: past it, the oldest go whatever their age */
};

/* Prunes a few, so that submissions are not held up, and says how many; 0 once none is due. */
MUST_CHECK struct error *db_apply_retention(struct db *db, const struct retention *retention,
                                            int *pruned);
