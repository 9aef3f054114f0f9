/*
 * What receivers have yet to be told: one row for each receiver and each bucket that is new or has
 * reopened. Triggers add the rows, so none is lost to a kill, whichever process made the bucket.
 */
#pragma once

#include "core/base/shape.h"
#include "db/db.h"

struct announcement {
    char *id; /* the same in every attempt */
    char *bucket;
    char *reopened_by; /* NULL for a new bucket */
    int64_t time;
};
DECLARE_SHAPE(announcement)

/* These alone get rows from now on. Rows that were put off are due again. */
MUST_CHECK struct error *db_set_receivers(struct db *db, const struct string_list *names);

/*
 * The oldest whose bucket awaits neither triage nor names, each of which may merge it. One
 * from `overdue` or before does not wait for those. With none, `announcement` stays zero.
 */
MUST_CHECK struct error *db_next_announcement(struct db *db, const char *receiver, int64_t overdue,
                                              bool jobs_run, struct announcement *announcement);

MUST_CHECK struct error *db_remove_announcement(struct db *db, const char *id);
MUST_CHECK struct error *db_put_off_announcement(struct db *db, const char *id, int seconds);

/* Before `from` is merged into `to`. Who knows of either is not told that the whole is new. */
MUST_CHECK struct error *db_merge_announcements(struct db *db, const char *from, const char *to);

/* For one that has turned out to be a duplicate, and so is not new. */
MUST_CHECK struct error *db_withdraw_new_bucket(struct db *db, const char *bucket);

/* Before the reopening of the bucket, or of its original, is taken back. */
MUST_CHECK struct error *db_withdraw_reopening(struct db *db, const char *bucket);
