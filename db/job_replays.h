/* What each replay or retest job found. A later job replaces the report's rows, but not these. */
#pragma once

#include "core/report/findings.h"
#include "db/db.h"

/* Gives the report's stored row of that device to the running jobs that are to make it. */
MUST_CHECK struct error *db_credit_replay(struct db *db, const char *report, const char *device);

MUST_CHECK struct error *db_job_replays(struct db *db, int64_t job, struct replay_table *replays);
