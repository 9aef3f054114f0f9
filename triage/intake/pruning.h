/* Keeps the home within its size. */
#pragma once

#include "db/pruning.h"

#define KEEP_SIZE_VARIABLE "CRASHTOOL_KEEP_SIZE"
#define USUAL_KEEP_SIZE "2G"

/* `size` is text like "500M", or NULL for the user's setting. */
MUST_CHECK struct error *home_prune(struct db *db, const char *size, bool includes_inherited,
                                    struct pruning *pruning);

/* For whoever has just stored reports. */
MUST_CHECK struct error *home_keep_within_limit(struct db *db);
