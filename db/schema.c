#include "db/schema.h"

#include "db/connection.h"
#include "db/statement.h"

#define APPLICATION_ID 0x43524153 /* "CRAS" */

/* A released migration never changes: a new one goes at the end. Times are seconds since 1970. */
static const char *const migrations[] = {
    /* Reports, their buckets and their findings. */
    "CREATE TABLE buckets ("
    "  id TEXT PRIMARY KEY,"
    "  key TEXT NOT NULL UNIQUE,"
    "  hint TEXT NOT NULL,"
    "  signature_version INTEGER NOT NULL,"
    "  title TEXT NOT NULL,"
    "  kind TEXT NOT NULL,"
    "  count INTEGER NOT NULL DEFAULT 0," /* of crashes, whether or not their reports are kept */
    "  first_seen INTEGER NOT NULL,"
    "  last_seen INTEGER NOT NULL,"
    "  report TEXT," /* the one that has most to show */
    "  blame TEXT NOT NULL DEFAULT 'unknown');"
    "CREATE INDEX buckets_by_hint ON buckets (hint);"
    "CREATE INDEX buckets_by_time ON buckets (last_seen);"

    "CREATE TABLE reports ("
    "  number INTEGER PRIMARY KEY," /* in order of arrival */
    "  id TEXT NOT NULL UNIQUE,"
    "  bucket TEXT NOT NULL REFERENCES buckets,"
    "  time INTEGER NOT NULL,"
    "  kind TEXT NOT NULL,"
    "  title TEXT NOT NULL,"
    "  application TEXT,"
    "  application_version TEXT,"
    "  driver TEXT,"
    "  driver_version TEXT,"
    "  origin TEXT NOT NULL,"
    "  trusted INTEGER NOT NULL,"
    "  worth INTEGER NOT NULL," /* how much it has to show */
    "  json TEXT NOT NULL,"     /* the digest of report.json */
    "  trace TEXT NOT NULL);"   /* the digest of trace.jsonl */
    "CREATE INDEX reports_by_bucket ON reports (bucket, number);"

    "CREATE TABLE blobs ("
    "  digest TEXT NOT NULL,"
    "  part INTEGER NOT NULL," /* a large blob is cut up, as SQLite limits a value's size */
    "  data BLOB NOT NULL,"    /* compressed with zstd */
    "  UNIQUE (digest, part));"

    "CREATE TABLE blob_uses ("
    "  report INTEGER NOT NULL REFERENCES reports ON DELETE CASCADE,"
    "  role TEXT NOT NULL," /* 'report' or 'reproducer' */
    "  digest TEXT NOT NULL,"
    "  PRIMARY KEY (report, role, digest)) WITHOUT ROWID;"
    "CREATE INDEX blob_uses_by_digest ON blob_uses (digest);"
    "CREATE TRIGGER drop_unused_blob AFTER DELETE ON blob_uses"
    "  WHEN NOT EXISTS (SELECT 1 FROM blob_uses WHERE digest = old.digest)"
    "  BEGIN DELETE FROM blobs WHERE digest = old.digest; END;"

    "CREATE TABLE replays ("
    "  report TEXT NOT NULL REFERENCES reports (id) ON DELETE CASCADE,"
    "  device TEXT NOT NULL,"
    "  driver TEXT,"
    "  version TEXT,"
    "  outcome TEXT NOT NULL,"
    "  hits INTEGER NOT NULL,"
    "  runs INTEGER NOT NULL,"
    "  detail TEXT,"
    "  PRIMARY KEY (report, device));"

    "CREATE TABLE diagnoses ("
    "  report TEXT PRIMARY KEY REFERENCES reports (id) ON DELETE CASCADE,"
    "  json TEXT NOT NULL);"

    "CREATE TABLE reproducers ("
    "  report TEXT PRIMARY KEY REFERENCES reports (id) ON DELETE CASCADE,"
    "  trace TEXT NOT NULL," /* the digest of its lines */
    "  likeness TEXT,"
    "  json TEXT NOT NULL);"
    "CREATE INDEX reproducers_by_likeness ON reproducers (likeness);",
};

static const int64_t current_version = G_N_ELEMENTS(migrations);

struct identity {
    int64_t application;
    int64_t version;
    int64_t tables;
};

static struct error *read_identity(sqlite3_stmt *row, void *identity)
{
    *(struct identity *)identity = (struct identity){
        .application = sqlite3_column_int64(row, 0),
        .version = sqlite3_column_int64(row, 1),
        .tables = sqlite3_column_int64(row, 2),
    };
    return NULL;
}

static struct error *read_version(struct db *db, int64_t *version)
{
    struct identity found = {0};
    TRY(sql_query(db,
                  "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
                  " FROM pragma_application_id, pragma_user_version",
                  NULL, read_identity, &found));

    if (found.version > current_version)
        return error_new(ERROR_TOO_NEW, "%s was written by a newer crashtool; upgrade to open it",
                         db->path);
    if (found.version < 0 || (found.application != APPLICATION_ID && found.tables > 0))
        return error_new(ERROR_INVALID, "%s is not crashtool's database; move it aside", db->path);

    *version = found.version;
    return NULL;
}

struct error *schema_check(struct db *db, bool *is_current)
{
    int64_t version = 0;
    TRY(read_version(db, &version));
    *is_current = version == current_version;
    return NULL;
}

static struct error *apply_migrations(struct db *db, void *context G_GNUC_UNUSED)
{
    int64_t version = 0;
    TRY(read_version(db, &version));
    for (; version < current_version; version++)
        TRY(sql_script(db, migrations[version]));

    g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                             APPLICATION_ID, (int)current_version);
    return sql_script(db, stamp);
}

struct error *schema_migrate(struct db *db)
{
    return db_transact(db, apply_migrations, NULL);
}
