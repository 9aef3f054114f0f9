/* How often each version of an application or a driver has crashed in a bucket. */
#pragma once

#include "core/base/shape.h"
#include "db/db.h"

#define SUBJECT_APPLICATION "application"
#define SUBJECT_DRIVER "driver"

struct version_count {
    char *subject;
    char *name;
    char *version; /* or NULL */
    int64_t count;
};
DECLARE_SHAPE(version_count)

struct version_counts {
    LIST_OF(struct version_count) rows;
};
DECLARE_SHAPE(version_counts)

/* By subject, name and version. The crashes of its duplicates count too. */
MUST_CHECK struct error *db_version_counts(struct db *db, const char *bucket,
                                           struct version_counts *counts);
