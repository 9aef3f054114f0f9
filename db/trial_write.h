/* Finds out whether the database can take more. */
#pragma once

#include "db/db.h"

/* Commits that many bytes, and then removes them. */
MUST_CHECK struct error *db_try_writing(struct db *db, uint64_t size);
