/* What the maintainer has decided about a bucket, and when a new crash overturns it. */
#pragma once

#include "core/report/crash_summary.h"
#include "db/db.h"

enum bucket_state {
    BUCKET_OPEN,
    BUCKET_FIXED,
    BUCKET_IGNORED,
    BUCKET_DUPLICATE,
    BUCKET_STATE_COUNT,
};

extern const char *const bucket_state_names[];

/* Strings may be NULL. */
struct bucket_verdict {
    enum bucket_state state;
    char *note;
    char *link;
    char *fixed_in;     /* the application's version, "2.1", or a name with one, "PoCL 7.1" */
    char *duplicate_of; /* a bucket's id */
    char *reopened_by;  /* the version that crashed in spite of the fix */
};
DECLARE_SHAPE(bucket_verdict)

MUST_CHECK struct error *db_load_verdict(struct db *db, const char *bucket,
                                         struct bucket_verdict *verdict);

/* Fails with ERROR_INVALID for one that makes no sense. Drops what does not suit its state. */
MUST_CHECK struct error *db_save_verdict(struct db *db, const char *bucket,
                                         const struct bucket_verdict *verdict);

/* For a bucket that is about to go. Its duplicates pass to its own original, or open again. */
MUST_CHECK struct error *db_release_duplicates(struct db *db, const char *bucket);

/*
 * Sets `version` to the crash's version that should have had the fix, else leaves it. A fix with no
 * version stands until one crashes that is later than all seen so far. A duplicate's crash is held
 * against its original's fix.
 */
MUST_CHECK struct error *db_find_unfixed_version(struct db *db, const char *bucket,
                                                 const struct crash_summary *summary,
                                                 char **version);
MUST_CHECK struct error *db_reopen_if_unfixed(struct db *db, const char *bucket,
                                              const struct crash_summary *summary);

/* As if each version that `other` has seen had crashed in the bucket. */
MUST_CHECK struct error *db_reopen_for_versions_of(struct db *db, const char *bucket,
                                                   const char *other);

/* After crashes have left it: it is fixed again if none that would reopen it remains. */
MUST_CHECK struct error *db_take_back_reopening(struct db *db, const char *bucket);

/* What the crash's victim may be told: "fixed in PoCL 7.1". Notes and links are never part. */
MUST_CHECK struct error *db_what_is_known(struct db *db, const char *bucket, char **known);
