#include "db/trial_write.h"

#include "db/statement.h"

/* Two transactions, as SQLite need not write pages that are free again by the commit. */
struct error *db_try_writing(struct db *db, uint64_t size)
{
    TRY(sql_run(db, "REPLACE INTO trial_writes (rowid, data) VALUES (1, randomblob(?1))",
                VALUES(INTEGER(size))));
    return sql_run(db, "DELETE FROM trial_writes", NULL);
}
