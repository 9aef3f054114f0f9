/*
 * The SQLite database in the home folder. This folder is the only place with SQL. A `struct db` is
 * one connection, for one thread at a time; any number may be open on one file, on any hosts.
 */
#pragma once

#include "db/transaction.h"

/* Creates or migrates it as needed. One from a later version is refused and left untouched. */
MUST_CHECK struct error *db_open(const char *path, struct db **db);
MUST_CHECK struct error *db_open_home(struct db **db);

/* Neither checks nor migrates it, and leaves its kind of journal alone. */
MUST_CHECK struct error *db_open_as_it_is(const char *path, struct db **db);
void db_free(struct db *db);
DEFINE_AUTO(db)

/* The bytes that hold data. db_shrink() gives the rest of the file back to the file system. */
MUST_CHECK struct error *db_size(struct db *db, uint64_t *size);
MUST_CHECK struct error *db_shrink(struct db *db);
