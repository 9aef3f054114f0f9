/* A device's fault shows late, so its capture names the last launch that may be at fault. */
#pragma once

#include "db/db.h"

/*
 * Takes the number of the launch at which a replay met the report's fault. Where that is of another
 * kernel, the stored report names it from now on, and goes to the bucket of that kernel.
 */
MUST_CHECK struct error *db_name_found_launch(struct db *db, const char *id, uint64_t call_number);
