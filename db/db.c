#include "db/db.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/files.h"
#include "core/paths.h"
#include "db/connection.h"
#include "db/schema.h"
#include "db/statement.h"

enum {
    BUSY_MILLISECONDS = 120 * 1000
};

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

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

/*
 * SQLite would make the file readable by all. An existing one is never opened here, as closing it
 * would drop the locks of this process's other connections.
 */
static void create_private_file(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    descriptor_close(&file);
}

/* The switch to WAL does not wait for others, so first users take turns by a lock on the folder. */
static struct error *set_up(struct db *db)
{
    g_autofree char *name = g_path_get_dirname(db->path);
    AUTO_FD folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0)
        flock(folder, LOCK_EX);

    TRY(sql_script(db, "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL"));
    return schema_migrate(db);
}

/* SQLite's count of its memory makes every allocation of every thread take one lock. */
static void *configure_library(void *unused G_GNUC_UNUSED)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    return NULL;
}

struct error *db_open(const char *path, struct db **opened)
{
    static GOnce configured = G_ONCE_INIT;
    g_once(&configured, configure_library, NULL);

    AUTO(db) db = g_new0(struct db, 1);
    db->path = g_strdup(path);
    db->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);

    create_private_file(path);
    if (sqlite3_open_v2(path, &db->sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
        return db_error(db);
    sqlite3_busy_timeout(db->sqlite, BUSY_MILLISECONDS);

    bool is_current = false;
    TRY(schema_check(db, &is_current));
    TRY(sql_script(db, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"));
    if (!is_current)
        TRY(set_up(db));

    *opened = g_steal_pointer(&db);
    return NULL;
}

struct error *db_open_home(struct db **db)
{
    g_autofree char *home = path_of_home();
    g_autofree char *path = path_in_home("crashtool.db");

    struct error *error = folder_make(home);
    if (!error && access(home, R_OK | W_OK | X_OK) < 0)
        error = error_from_errno("cannot use the folder %s", home);
    if (error) {
        AUTO(error) cause = error;
        return error_new(ERROR_FAILED, "%s; mend it or set CRASHTOOL_HOME to another folder",
                         cause->message);
    }
    return db_open(path, db);
}

void db_free(struct db *db)
{
    if (!db)
        return;

    g_hash_table_unref(db->statements);
    sqlite3_close(db->sqlite);
    g_free(db->path);
    g_free(db);
}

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
