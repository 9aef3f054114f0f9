/* The inside of a connection, for db.c and statement.c. */
#pragma once

#include <sqlite3.h>

#include "db/db.h"

struct db {
    sqlite3 *sqlite;
    char *path;
    GHashTable *statements; /* idle prepared statements, by the address of their SQL */
};

/* The connection's last failure, with the path. */
MAKES_ERROR struct error *db_error(struct db *db);
