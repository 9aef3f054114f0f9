#include "db/copy.h"

#include "db/connection.h"
#include "db/db.h"
#include "db/schema.h"
#include "db/statement.h"

/* In one step: between steps, each write by another process would make it start again. */
static struct error *copy_pages(struct db *source, struct db *copy)
{
    sqlite3_backup *backup = sqlite3_backup_init(copy->sqlite, "main", source->sqlite, "main");
    if (!backup)
        return db_error(copy);

    int status = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    if (status != SQLITE_DONE)
        return error_new(ERROR_FAILED, "cannot copy %s: %s", source->path, sqlite3_errstr(status));
    return NULL;
}

static struct error *fill(const char *from, const char *to)
{
    AUTO(db) source = NULL;
    bool is_current = false;
    TRY(db_open_as_it_is(from, &source));
    TRY(schema_check(source, &is_current));

    /* Writers may have to wait for the copy, so it does not wait for the disk. */
    AUTO(db) copy = NULL;
    TRY(db_open_as_it_is(to, &copy));
    TRY(sql_script(copy, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF"));
    return copy_pages(source, copy);
}

static struct error *check(const char *path)
{
    /* The header has come along, and may name a write-ahead log. */
    AUTO(db) copy = NULL;
    TRY(db_open_as_it_is(path, &copy));
    TRY(sql_script(copy, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF"));

    g_autofree char *verdict = NULL;
    TRY(sql_text(copy, "PRAGMA integrity_check(1)", NULL, &verdict));
    return g_strcmp0(verdict, "ok") == 0 ? NULL : error_new(ERROR_INVALID, "it is damaged");
}

struct error *db_copy(const char *from, const char *to)
{
    AUTO(error) error = fill(from, to) ?: check(to);
    if (error && error->kind == ERROR_INVALID)
        return error_new(ERROR_INVALID, "%s is damaged, or is not crashtool's database", from);
    return g_steal_pointer(&error);
}
