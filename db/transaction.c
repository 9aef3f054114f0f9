#include "db/transaction.h"

#include "db/connection.h"
#include "db/statement.h"

struct error *db_transact(struct db *db, db_work *work, void *context)
{
    bool is_outermost = sqlite3_get_autocommit(db->sqlite);
    TRY(sql_run(db, is_outermost ? "BEGIN IMMEDIATE" : "SAVEPOINT work", NULL));

    struct error *error = work(db, context);
    if (!error)
        error = sql_run(db, is_outermost ? "COMMIT" : "RELEASE work", NULL);

    /* After some failures SQLite has rolled back already, and this fails harmlessly. */
    if (error)
        error_free(sql_script(db, is_outermost ? "ROLLBACK" : "ROLLBACK TO work; RELEASE work"));
    return error;
}
