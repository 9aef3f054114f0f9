/* Replays the open buckets' reproducers on each device that is new, or has another driver now. */
#pragma once

#include "core/report/findings.h"
#include "db/db.h"

/* A device that jobs can use. */
struct job_device {
    char *name;
    /* As in a row of the device table. All three are NULL for a device on another machine. */
    char *api;
    char *driver;
    char *version;
    /* Only a replay shows such a device's driver, so one is queued where none has for this long. */
    int64_t recheck_seconds;
};
DECLARE_SHAPE(job_device)

struct job_devices {
    LIST_OF(struct job_device) rows;
};
DECLARE_SHAPE(job_devices)

MUST_CHECK struct error *db_queue_retests(struct db *db, const struct job_devices *devices);

/* Takes note of the driver that a farm's device has just replayed with. */
MUST_CHECK struct error *db_notice_driver(struct db *db, const struct replay *row);
