/* The devices and drivers that users' crashes were on. */
#pragma once

#include "core/base/shape.h"
#include "db/db.h"

/* A name is NULL where it is unknown. */
struct device_count {
    char *device;
    char *driver;
    char *driver_version;
    int64_t count;
};
DECLARE_SHAPE(device_count)

struct device_counts {
    LIST_OF(struct device_count) rows;
};
DECLARE_SHAPE(device_counts)

/* Of a bucket with its duplicates, or of all where that is NULL. The most crashes come first. */
MUST_CHECK struct error *db_device_counts(struct db *db, const char *bucket,
                                          struct device_counts *counts);
