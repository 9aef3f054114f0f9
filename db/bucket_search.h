/* Buckets with all that a list of them shows, searched and in pages. */
#pragma once

#include "db/bucket_state.h"
#include "db/crashes.h"

enum bucket_order {
    BY_LAST_SEEN,
    BY_FIRST_SEEN,
    BY_COUNT,
};

extern const char *const bucket_order_names[];

/* NULL and 0 match all. */
struct bucket_query {
    /* Each must be in the id, title, cause, note, signature, a version or a device, or start a
     * crash's id. */
    const char *words;
    const char *state;
    const char *blame;
    const char *kind;
    const char *application; /* this and `driver`: a name, alone or with its version */
    const char *driver;
    const char *device;
    int64_t since;
    enum bucket_order order; /* the highest first */
    int64_t offset;
    int64_t limit;
};

/* The count and the times take in the crashes of its duplicates. */
struct bucket_summary {
    char *id;
    char *title;
    char *kind;
    int64_t count;
    int64_t own_count;
    int64_t first_seen;
    int64_t last_seen;
    char *report; /* the one that has most to show */
    char *blame;
    char *cause;
    char *cause_from; /* the report that was diagnosed so */
    bool minimized;
    char *state;
    char *note;
    char *link;
    char *fixed_in;
    char *duplicate_of;
    char *reopened_by;
};
DECLARE_SHAPE(bucket_summary)

struct bucket_summaries {
    LIST_OF(struct bucket_summary) rows;
};
DECLARE_SHAPE(bucket_summaries)

MUST_CHECK struct error *db_search_buckets(struct db *db, const struct bucket_query *query,
                                           struct bucket_summaries *found);

/* How many would match with each state in the place of the query's own. */
MUST_CHECK struct error *db_count_buckets(struct db *db, const struct bucket_query *query,
                                          int64_t counts[BUCKET_STATE_COUNT]);

/* The crashes whose ids start with one of a query's words, which may be NULL. */
MUST_CHECK struct error *db_quoted_crashes(struct db *db, const char *words,
                                           struct crash_rows *found);

MUST_CHECK struct error *db_bucket_summary(struct db *db, const char *id,
                                           struct bucket_summary *summary);

/* The ids of the buckets that are marked as duplicates of this one. */
MUST_CHECK struct error *db_marked_duplicates(struct db *db, const char *id,
                                              struct string_list *ids);
