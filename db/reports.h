/* Stored reports. */
#pragma once

#include "db/report_loading.h"

struct report_row {
    char *id;
    char *bucket;
    int64_t time;
    char *kind;
    char *title;
    char *application;
    char *application_version;
    char *driver;
    char *driver_version;
    char *device;
    char *origin;
    bool minimized;
};
DECLARE_SHAPE(report_row)

struct report_rows {
    LIST_OF(struct report_row) rows;
};
DECLARE_SHAPE(report_rows)

struct report_filter {
    const char *bucket; /* with its duplicates; or NULL */
    int64_t since;
    int limit;          /* or 0 */
    bool only_own;      /* captured here, by this user */
    const char *device; /* or NULL */
    const char *driver; /* a name, alone or with its version; or NULL */
};

/*
 * Stores the report in its bucket, with its `trusted` flag. One whose id is already stored adds
 * nothing. `is_new` may be NULL.
 */
MUST_CHECK struct error *db_add_report(struct db *db, const struct report *report, bool *is_new);

/* Puts another form of a stored report in its place. Its bucket and its findings stay. */
MUST_CHECK struct error *db_rewrite_report(struct db *db, const struct report *report);

/* The id that `name` stands for: an id, a unique prefix, "last", or a bucket's id for its best. */
MUST_CHECK struct error *db_resolve_report(struct db *db, const char *name, char **id);

MUST_CHECK struct error *db_report_row(struct db *db, const char *id, struct report_row *row);

/* Newest first. */
MUST_CHECK struct error *db_list_reports(struct db *db, const struct report_filter *filter,
                                         struct report_rows *rows);

/* With its findings, and the blobs that nothing else needs. */
MUST_CHECK struct error *db_remove_report(struct db *db, const char *id);
