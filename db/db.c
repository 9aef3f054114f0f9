#include "db/db.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/file_lock.h"
#include "core/base/files.h"
#include "core/base/paths.h"
#include "core/report/signature.h"
#include "db/connection.h"
#include "db/schema.h"
#include "db/statement.h"

/*
 * A write-ahead log needs memory that all users share, so it fails between hosts. Even a local disk
 * may be exported to others, so every home has a rollback journal. That is never removed or
 * emptied, as a host that had cached its absence would overlook the journal of a writer that was
 * killed.
 */
#define JOURNAL_SETTINGS "PRAGMA journal_mode = PERSIST; PRAGMA journal_size_limit = 512"

enum {
    BUSY_MILLISECONDS = 120 * 1000,
    OLD_USER_MILLISECONDS = 10 * 1000,
    /* Where the file's header names its kind of journal, and the value for a write-ahead log. */
    HEADER_JOURNAL_OFFSET = 18,
    HEADER_WAL = 2,
};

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

/* SQLite's count of its memory makes every allocation of every thread take one lock. */
static void *configure_library(void *unused G_GNUC_UNUSED)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    return NULL;
}

/* The SQL function key_digest(). */
static void digest_key(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    const char *key = (const char *)sqlite3_value_text(arguments[0]);
    sqlite3_result_text(call, key ? signature_key_digest(key) : NULL, -1, g_free);
}

/* Reads nothing yet. */
static struct error *connect_to(const char *path, int busy_milliseconds, struct db **connected)
{
    static GOnce configured = G_ONCE_INIT;
    g_once(&configured, configure_library, NULL);

    AUTO(db) db = g_new0(struct db, 1);
    db->path = g_strdup(path);
    db->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);

    create_private_file(path);
    if (sqlite3_open_v2(path, &db->sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
        return db_error(db);
    sqlite3_busy_timeout(db->sqlite, busy_milliseconds);
    sqlite3_create_function(db->sqlite, "key_digest", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                            digest_key, NULL, NULL);

    *connected = g_steal_pointer(&db);
    return NULL;
}

/* From the header, as any statement would already use the log's shared memory. */
static bool has_write_ahead_log(struct db *db)
{
    sqlite3_file *file = NULL;
    uint8_t kind = 0;
    sqlite3_file_control(db->sqlite, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    file->pMethods->xRead(file, &kind, sizeof kind, HEADER_JOURNAL_OFFSET);
    return kind == HEADER_WAL;
}

/* In exclusive mode SQLite reads the log without shared memory, once no host has it open. */
static struct error *end_write_ahead_log(const char *path)
{
    g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);
    AUTO_FD turn = file_lock(lock_path, LOCK_EX);

    AUTO(db) db = NULL;
    TRY(connect_to(path, OLD_USER_MILLISECONDS, &db));
    if (!has_write_ahead_log(db))
        return NULL;

    bool is_current = false;
    TRY(sql_script(db, "PRAGMA locking_mode = EXCLUSIVE"));
    AUTO(error) error = schema_check(db, &is_current);
    if (error && sqlite3_errcode(db->sqlite) == SQLITE_BUSY)
        return error_wrap(g_steal_pointer(&error),
                          "stop the earlier crashtool that still uses this home");
    return error ? g_steal_pointer(&error) : sql_script(db, JOURNAL_SETTINGS);
}

struct error *db_open(const char *path, struct db **opened)
{
    AUTO(db) db = NULL;
    TRY(connect_to(path, BUSY_MILLISECONDS, &db));
    if (has_write_ahead_log(db))
        TRY(end_write_ahead_log(path));

    bool is_current = false;
    TRY(sql_script(db, JOURNAL_SETTINGS "; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"));
    TRY(schema_check(db, &is_current));
    if (!is_current) {
        TRY(sql_script(db, "PRAGMA auto_vacuum = INCREMENTAL"));
        TRY(schema_migrate(db));
    }

    *opened = g_steal_pointer(&db);
    return NULL;
}

struct error *db_open_home(struct db **db)
{
    g_autofree char *home = path_of_home();
    g_autofree char *path = path_in_home("crashtool.db");

    struct error *error = folder_make(home);
    if (!error && access(home, R_OK | X_OK) < 0)
        error = error_from_errno("cannot use the folder %s", home);
    if (error) {
        AUTO(error) cause = error;
        return error_new(ERROR_FAILED, "%s; mend it or set CRASHTOOL_HOME to another folder",
                         cause->message);
    }
    return db_open(path, db);
}

struct error *db_open_as_it_is(const char *path, struct db **db)
{
    return connect_to(path, BUSY_MILLISECONDS, db);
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

struct error *db_size(struct db *db, uint64_t *size)
{
    int64_t bytes = 0;
    TRY(sql_integer(db,
                    "SELECT (page_count - freelist_count) * page_size"
                    " FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
                    NULL, &bytes));
    *size = (uint64_t)bytes;
    return NULL;
}

struct error *db_shrink(struct db *db)
{
    int64_t free_pages = 0;
    TRY(sql_integer(db, "PRAGMA freelist_count", NULL, &free_pages));
    return free_pages ? sql_script(db, "PRAGMA incremental_vacuum") : NULL;
}
