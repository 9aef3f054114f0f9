/* Which stored reports wait for which builds' debug files, and storing them once they are named. */
#pragma once

#include "core/report/report.h"
#include "db/db.h"

/* A report's id, with the builds in which it has frames without lines. */
struct examined_report {
    char *id;
    struct string_list builds;
};
DECLARE_SHAPE(examined_report)

struct examined_reports {
    LIST_OF(struct examined_report) rows;
};
DECLARE_SHAPE(examined_reports)

/* The next few that were never examined, with no builds yet. */
MUST_CHECK struct error *db_reports_to_examine(struct db *db, struct examined_reports *reports);
MUST_CHECK struct error *db_save_examined(struct db *db, const struct examined_reports *reports);

/* Those for which there is a better debug file than they were tried with. Oldest first. */
MUST_CHECK struct error *db_reports_to_name(struct db *db, struct string_list *ids);

/* Changes whenever the stored report does. The caller frees it. */
MUST_CHECK struct error *db_report_stamp(struct db *db, const char *id, char **stamp);

struct tried_build {
    const char *build_id;
    int64_t worth; /* of the debug file, or 0 */
};

struct named_report {
    const char *id;
    const char *stamp; /* from before it was loaded */
    const struct report *unnamed;
    const struct report *named; /* NULL where nothing was gained */
    LIST_OF(struct tried_build) tried;
};

/*
 * Stores it, with what follows for its title, its diagnosis and its bucket. Where the report has
 * changed or gone meanwhile, nothing happens.
 */
MUST_CHECK struct error *db_save_named(struct db *db, const struct named_report *report,
                                       bool *is_saved);

/* A build that stored reports have frames of, and that no debug file has named. */
struct missing_build {
    char *build_id;
    int64_t reports;
    char *latest_report;
    char *module; /* for the caller to fill */
};
DECLARE_SHAPE(missing_build)

struct missing_builds {
    LIST_OF(struct missing_build) rows;
};
DECLARE_SHAPE(missing_builds)

/* Those with most reports first. */
MUST_CHECK struct error *db_missing_builds(struct db *db, struct missing_builds *builds);
