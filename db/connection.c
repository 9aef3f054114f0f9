#include "db/connection.h"

struct error *db_error(struct db *db)
{
    int code = sqlite3_errcode(db->sqlite);
    const char *problem = sqlite3_errmsg(db->sqlite);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return error_new(ERROR_INVALID, "%s: %s; move it aside to start afresh", db->path, problem);

    if (sqlite3_extended_errcode(db->sqlite) == SQLITE_CONSTRAINT_FOREIGNKEY)
        return error_new(ERROR_NOT_FOUND, "the report or its bucket was removed meanwhile");
    if (code == SQLITE_READONLY)
        return error_new(ERROR_FAILED,
                         "%s is read-only, so nothing can be stored; copy the home, and set "
                         "CRASHTOOL_HOME to the copy",
                         db->path);

    int number = sqlite3_system_errno(db->sqlite);
    if (number && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
        return error_new(ERROR_FAILED, "%s: %s (%s)", db->path, problem, g_strerror(number));
    return error_new(ERROR_FAILED, "%s: %s", db->path, problem);
}
