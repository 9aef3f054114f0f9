/* Replays a stored report on devices, perhaps changed, and keeps the rows that are worth keeping.
 */
#pragma once

#include "db/db.h"
#include "runner/replay.h"

/* What a maintainer may change to test an idea or a fix. All zero changes nothing. */
struct replay_changes {
    const char *source_file; /* takes the place of the faulting program's source */
    const char *build_options;
    const char *const *environment;
    bool guard_buffers;
    bool use_reproducer;
    double timeout;
};

/* A report, with the trace and the options that the changes give. */
struct replay_plan {
    const struct report *report;
    struct trace *trace; /* NULL for the report's own */
    struct replay_options options;
    bool is_changed;
    bool is_reproducer;
};

MUST_CHECK struct error *replay_plan_make(struct db *db, const struct report *report,
                                          const struct replay_changes *changes,
                                          struct replay_plan *plan);
void replay_plan_clear(struct replay_plan *plan);

/* Adds the device's row to the table, and stores it unless the plan is changed or was cancelled. */
MUST_CHECK struct error *device_table_add(struct db *db, const struct replay_plan *plan,
                                          const struct device *device, int runs,
                                          struct replay_table *table);
