/* Crashes by the id that a user quotes, whether their reports are stored or were only counted. */
#pragma once

#include "core/base/shape.h"
#include "db/db.h"

struct crash_row {
    char *id;
    char *bucket;
    int64_t time;
    char *application;
    char *application_version;
    char *device;
    char *driver;
    char *driver_version;
    bool stored;
};
DECLARE_SHAPE(crash_row)

struct crash_rows {
    LIST_OF(struct crash_row) rows;
};
DECLARE_SHAPE(crash_rows)

/* Appends the newest few whose ids start so. A start too short to tell much finds none. */
MUST_CHECK struct error *db_find_crashes(struct db *db, const char *start,
                                         struct crash_rows *found);

MAKES_ERROR struct error *ambiguous_id(const char *start);
