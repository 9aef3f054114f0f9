/* Copies a database that may be in use, by SQLite's online backup. */
#pragma once

#include "core/base/error.h"

/*
 * The new file `to` gets all that was committed when the copy began, needs no journal
 * beside it, and is checked but not synced. `from` is not migrated.
 */
MUST_CHECK struct error *db_copy(const char *from, const char *to);
