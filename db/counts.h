/* How often a bucket's crash was seen: in all, by day, version and device. Counts outlast reports.
 */
#pragma once

#include "core/report/crash_summary.h"
#include "db/db.h"
#include "db/version_counts.h"

enum {
    SECONDS_IN_A_DAY = 24 * 60 * 60
};

/* Fills one count for each of the last `days` days in UTC, ending with today. The crashes of its
 * duplicates count too. */
MUST_CHECK struct error *db_daily_counts(struct db *db, const char *bucket, int days,
                                         int64_t *counts);

/* The rest belongs in a transaction. */

/* Reopens the bucket where the crash shows that its fix has failed. */
MUST_CHECK struct error *db_count_summary(struct db *db, const char *bucket,
                                          const struct crash_summary *summary);

/* The same, once for each report id. `instruction` is an id of instructions.h, or NULL. */
MUST_CHECK struct error *db_count_without_report(struct db *db, const char *bucket,
                                                 const char *instruction,
                                                 const struct crash_summary *summary);

/* Deletes a report that is neither its bucket's best nor its founder. Its crash still counts. */
MUST_CHECK struct error *db_keep_only_count(struct db *db, const char *id);

/* Forgets the ids of crashes that were counted long ago; the counts stay. */
MUST_CHECK struct error *db_forget_counted_ids(struct db *db);

/* To make room: forgets the oldest few of the ids that no client can send again. */
MUST_CHECK struct error *db_forget_spare_ids(struct db *db, bool *had_any);

/* Takes a stored report out of the counts. */
MUST_CHECK struct error *db_uncount_report(struct db *db, const char *id);

/* In a bucket: one report, with every crash at an instruction unless that is NULL. */
struct crash_choice {
    const char *bucket;
    const char *report;
    const char *instruction;
};

/* Counts them in another bucket instead, which they may reopen. */
MUST_CHECK struct error *db_move_counts(struct db *db, const struct crash_choice *crashes,
                                        const char *to);

/* Adds all counts of one bucket to another's. */
MUST_CHECK struct error *db_add_counts(struct db *db, const char *from, const char *to);

/*
 * For a report that is being stored: says whether its crash was counted without it. From then on
 * the report stands for that count, and takes it along if it is removed.
 */
MUST_CHECK struct error *db_claim_count(struct db *db, const struct crash_summary *summary,
                                        bool *was_counted);
