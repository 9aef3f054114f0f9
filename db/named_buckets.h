/*
 * What becomes of a bucket when one of its reports gains names, and so another key. Clients go on
 * sending the key of the stripped program, so both lead to the bucket. The named key is alike for
 * all builds, whose buckets it unites. It also holds a second caller, and where that differs within
 * one build, the crashes part as those of an unstripped program would.
 */
#pragma once

#include "core/report/report.h"
#include "db/db.h"

/* For two forms of one stored report. Belongs in a transaction. */
MUST_CHECK struct error *db_regroup_named(struct db *db, const struct report *unnamed,
                                          const struct report *named);
