/* Fills the device table for a triage, with no more work for each row than its answer needs. */
#pragma once

#include "db/db.h"
#include "diagnosis/context/request.h"
#include "runner/result/replay_result.h"

struct rows {
    struct db *db;
    const struct report *report;
    const struct device_list *devices;
    step_listener *listener;
    struct replay_table table;
    size_t added; /* to it, since it was loaded */

    /* The replay that showed the fault on the report's own driver, if one was made here. */
    const struct device *own_device;
    struct replay_result own_telling;
    bool is_hasty; /* it waited too briefly for a hang, unless the loop is shown to be endless */
};

void rows_clear(struct rows *rows);

/* That device's row, or NULL. */
const struct replay *rows_find(const struct rows *rows, const struct device *device);

/*
 * Adds the rows that the diagnosis of a kernel's fault starts from: that of the report's own
 * driver, and the checker's where it quickly gets through the earlier kernels.
 */
MUST_CHECK struct error *rows_add_first(struct rows *rows);

/* Adds all that are missing. `diagnosis` may have no cause yet. */
MUST_CHECK struct error *rows_add_rest(struct rows *rows, const struct diagnosis *diagnosis);
