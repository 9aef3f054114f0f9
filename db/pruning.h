/*
 * Keeps the reports that were captured or imported here within a size. The oldest repeated crashes
 * lose their data first, and then their reports. Buckets, counts, verdicts, findings and
 * reproducers stay, and so does the newest replayable report of each bug. retention.h is for
 * uploads.
 */
#pragma once

#include "core/base/shape.h"
#include "db/db.h"

struct pruning_request {
    uint64_t limit;                 /* of the database, in bytes; 0 is none */
    bool includes_inherited;        /* reports stored by a version that did not prune */
    const struct string_list *kept; /* the ids of reports that must stay whole */
    struct string_list *removed;    /* gains the ids of those that go */
};

struct pruning {
    uint64_t limit;
    uint64_t size_before;
    uint64_t size;
    int stripped;  /* reports that lost their data */
    int removed;   /* reports that went; their crashes still count */
    int inherited; /* left alone only because they were not included */
};
DECLARE_SHAPE(pruning)

MUST_CHECK struct error *db_prune(struct db *db, const struct pruning_request *request,
                                  struct pruning *pruning);
