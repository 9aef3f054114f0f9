/* The inside of a connection, for the files of this folder. */
#pragma once

#include <sqlite3.h>

#include "core/base/error.h"

struct db {
    sqlite3 *sqlite;
    char *path;
    GHashTable *statements; /* idle prepared statements, by the address of their SQL */
};

/* The connection's last failure, with the path. */
MAKES_ERROR struct error *db_error(struct db *db);
