/* Moves the report files that the handler has left in the spool into the database. */
#pragma once

#include "core/base/list.h"
#include "db/db.h"

/*
 * A file leaves the spool only once it is stored. One that cannot be read is kept under another
 * name, with a sentence on it in `problems`.
 */
MUST_CHECK struct error *intake_drain_spool(struct db *db, struct string_list *problems);
