#include "db/connection.h"

struct error *db_error(struct db *db)
{
    int code = sqlite3_errcode(db->sqlite);
    const char *problem = sqlite3_errmsg(db->sqlite);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return error_new(ERROR_INVALID, "%s: %s; move it aside to start afresh", db->path, problem);

    int number = sqlite3_system_errno(db->sqlite);
    if (number && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
        return error_new(ERROR_FAILED, "%s: %s (%s)", db->path, problem, g_strerror(number));
    return error_new(ERROR_FAILED, "%s: %s", db->path, problem);
}
