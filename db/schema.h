/* The tables, and the migrations that bring an older database up to date. */
#pragma once

#include "core/base/error.h"

struct db;

/* Reads only. Fails for a database that is not crashtool's, or is from a later version. */
MUST_CHECK struct error *schema_check(struct db *db, bool *is_current);
MUST_CHECK struct error *schema_migrate(struct db *db);
