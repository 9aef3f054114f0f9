#include "db/schema.h"

#include <zstd.h>

#include "db/connection.h"
#include "db/statement.h"
#include "db/transaction.h"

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

    "CREATE TABLE export_checks ("
    "  report TEXT NOT NULL REFERENCES reports (id) ON DELETE CASCADE,"
    "  format TEXT NOT NULL,"
    "  json TEXT NOT NULL,"
    "  PRIMARY KEY (report, format));"

    "CREATE TABLE reproducers ("
    "  report TEXT PRIMARY KEY REFERENCES reports (id) ON DELETE CASCADE,"
    "  trace TEXT NOT NULL," /* the digest of its lines */
    "  likeness TEXT,"
    "  json TEXT NOT NULL);"
    "CREATE INDEX reproducers_by_likeness ON reproducers (likeness);",

    /* The service: states, counts by day and version, jobs and tokens. */
    "ALTER TABLE buckets ADD state TEXT NOT NULL DEFAULT 'open';"
    "ALTER TABLE buckets ADD note TEXT;"
    "ALTER TABLE buckets ADD link TEXT;"
    "ALTER TABLE buckets ADD fixed_in TEXT;"
    "ALTER TABLE buckets ADD duplicate_of TEXT;"
    "ALTER TABLE buckets ADD reopened_by TEXT;"   /* the version that crashed after the fix */
    "ALTER TABLE buckets ADD queued_report TEXT;" /* the last whose triage was queued */
    "CREATE INDEX buckets_by_state ON buckets (state);"
    "CREATE INDEX buckets_by_count ON buckets (count);"
    "CREATE INDEX buckets_by_age ON buckets (first_seen);"
    "CREATE INDEX buckets_by_original ON buckets (duplicate_of) WHERE duplicate_of IS NOT NULL;"
    "CREATE INDEX buckets_to_triage ON buckets (id) WHERE report IS NOT queued_report;"

    "ALTER TABLE reports ADD received INTEGER;" /* NULL unless it was uploaded */
    "CREATE INDEX reports_by_receipt ON reports (received) WHERE received IS NOT NULL;"

    "CREATE TABLE bucket_days ("
    "  bucket TEXT NOT NULL REFERENCES buckets ON DELETE CASCADE,"
    "  day INTEGER NOT NULL," /* since 1970, in UTC */
    "  count INTEGER NOT NULL,"
    "  PRIMARY KEY (bucket, day)) WITHOUT ROWID;"
    "INSERT INTO bucket_days SELECT bucket, time / 86400, count(*) FROM reports GROUP BY 1, 2;"

    "CREATE TABLE bucket_versions ("
    "  bucket TEXT NOT NULL REFERENCES buckets ON DELETE CASCADE,"
    "  subject TEXT NOT NULL," /* 'application' or 'driver' */
    "  name TEXT NOT NULL,"
    "  version TEXT NOT NULL," /* '' where it is unknown */
    "  count INTEGER NOT NULL,"
    "  PRIMARY KEY (bucket, subject, name, version)) WITHOUT ROWID;"
    "INSERT INTO bucket_versions"
    "  SELECT bucket, 'application', application, ifnull(application_version, ''), count(*)"
    "  FROM reports WHERE application IS NOT NULL GROUP BY 1, 3, 4;"
    "INSERT INTO bucket_versions"
    "  SELECT bucket, 'driver', driver, ifnull(driver_version, ''), count(*)"
    "  FROM reports WHERE driver IS NOT NULL GROUP BY 1, 3, 4;"

    /* Crashes that count although their report is not stored, so that none counts twice. */
    "CREATE TABLE counted ("
    "  time INTEGER NOT NULL,"
    "  report TEXT NOT NULL,"
    "  PRIMARY KEY (time, report)) WITHOUT ROWID;"

    "CREATE TABLE jobs ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT,"
    "  kind TEXT NOT NULL,"
    "  report TEXT NOT NULL REFERENCES reports (id) ON DELETE CASCADE,"
    "  bucket TEXT NOT NULL,"
    "  device TEXT,"
    "  requested INTEGER NOT NULL DEFAULT 0,"
    "  state TEXT NOT NULL DEFAULT 'queued',"
    "  attempts INTEGER NOT NULL DEFAULT 0,"
    "  not_before INTEGER NOT NULL DEFAULT 0,"
    "  handle TEXT,"
    "  created INTEGER NOT NULL,"
    "  started INTEGER,"
    "  ended INTEGER,"
    "  problem TEXT,"
    "  progress TEXT NOT NULL DEFAULT '');"
    "CREATE INDEX jobs_by_report ON jobs (report);"
    "CREATE INDEX jobs_by_bucket ON jobs (bucket);"
    "CREATE INDEX jobs_in_turn ON jobs (state, requested DESC, id);"
    "CREATE TABLE known_devices (name TEXT PRIMARY KEY);"

    "CREATE TABLE tokens ("
    "  id TEXT NOT NULL UNIQUE,"
    "  digest TEXT NOT NULL UNIQUE,"
    "  kind TEXT NOT NULL,"
    "  name TEXT,"
    "  created INTEGER NOT NULL,"
    "  expires INTEGER,"
    "  parent TEXT REFERENCES tokens (id) ON DELETE CASCADE,"
    "  job INTEGER REFERENCES jobs ON DELETE CASCADE);"
    "CREATE TRIGGER end_job_tokens AFTER UPDATE OF state ON jobs WHEN new.state != 'running'"
    "  BEGIN DELETE FROM tokens WHERE job = new.id; END;",

    /* The bugs of one kernel, duplicates of duplicates, and what pruning must leave. */
    "ALTER TABLE buckets ADD key_digest TEXT;"
    "UPDATE buckets SET key_digest = key_digest(key);"
    "CREATE INDEX buckets_by_key_digest ON buckets (key_digest);"
    "ALTER TABLE buckets ADD marked_duplicate_of TEXT;" /* duplicate_of ends the chain of these */
    "UPDATE buckets SET marked_duplicate_of = duplicate_of WHERE duplicate_of IS NOT NULL;"
    "ALTER TABLE buckets ADD founder TEXT;" /* the captured report whose bug it stands for */
    "UPDATE buckets SET founder ="
    "  (SELECT id FROM reports WHERE id = buckets.report AND origin = 'captured');"
    "ALTER TABLE buckets ADD site TEXT;"                               /* an id of sites.h */
    "ALTER TABLE buckets ADD is_inherited INTEGER NOT NULL DEFAULT 1;" /* from before this step */
    "CREATE INDEX buckets_by_site ON buckets (site) WHERE site IS NOT NULL;"
    "CREATE INDEX buckets_by_mark ON buckets (marked_duplicate_of)"
    "  WHERE marked_duplicate_of IS NOT NULL;"

    "ALTER TABLE reports ADD instruction TEXT;"
    "ALTER TABLE reports ADD site TEXT;"
    "ALTER TABLE reports ADD wants_triage INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE reports ADD is_inherited INTEGER NOT NULL DEFAULT 1;"
    "CREATE INDEX reports_by_instruction ON reports (instruction) WHERE instruction IS NOT NULL;"
    "CREATE INDEX reports_to_triage ON reports (id) WHERE wants_triage;"

    "CREATE TABLE instructions ("
    "  id TEXT PRIMARY KEY," /* a digest of the key and the instruction */
    "  key_digest TEXT NOT NULL,"
    "  bucket TEXT NOT NULL REFERENCES buckets ON DELETE CASCADE,"
    "  is_confirmed INTEGER NOT NULL);" /* to be that bucket's bug */
    "CREATE INDEX instructions_by_key ON instructions (key_digest, bucket);"
    "CREATE INDEX instructions_by_bucket ON instructions (bucket);"

    "CREATE TABLE merged_buckets ("
    "  id TEXT PRIMARY KEY,"
    "  key_digest TEXT NOT NULL UNIQUE,"
    "  bucket TEXT NOT NULL REFERENCES buckets ON DELETE CASCADE);" /* that took it in */

    /* So that a count can follow its instruction to another bucket. */
    "ALTER TABLE counted ADD bucket TEXT;"
    "ALTER TABLE counted ADD instruction TEXT;"
    "ALTER TABLE counted ADD application TEXT;"
    "ALTER TABLE counted ADD application_version TEXT;"
    "ALTER TABLE counted ADD driver TEXT;"
    "ALTER TABLE counted ADD driver_version TEXT;",

    /* What a team needs. Announcements are noted in the transaction that causes them. */
    "CREATE TABLE receivers (name TEXT PRIMARY KEY);"
    "CREATE TABLE announcements ("
    "  number INTEGER PRIMARY KEY,"
    "  id TEXT NOT NULL UNIQUE DEFAULT (lower(hex(randomblob(16)))),"
    "  receiver TEXT NOT NULL," /* which may have left the settings, and may come back */
    "  bucket TEXT NOT NULL REFERENCES buckets ON DELETE CASCADE,"
    "  reopened_by TEXT," /* NULL for a new bucket */
    "  time INTEGER NOT NULL,"
    "  not_before INTEGER NOT NULL DEFAULT 0);"
    "CREATE INDEX announcements_by_bucket ON announcements (bucket);"
    "CREATE TRIGGER announce_new_bucket AFTER INSERT ON buckets"
    "  BEGIN INSERT INTO announcements (receiver, bucket, time)"
    "  SELECT name, new.id, unixepoch() FROM receivers; END;"
    "CREATE TRIGGER announce_reopening AFTER UPDATE OF state ON buckets"
    "  WHEN old.state = 'fixed' AND new.state = 'open' AND new.reopened_by IS NOT NULL"
    "  BEGIN INSERT INTO announcements (receiver, bucket, reopened_by, time)"
    "  SELECT name, new.id, new.reopened_by, unixepoch() FROM receivers; END;"

    /* For the health check. */
    "CREATE TABLE trial_writes (data BLOB NOT NULL);"

    /* The maker's debug files, and the reports and buckets that they name. */
    "CREATE TABLE symbol_sources ("
    "  source TEXT PRIMARY KEY," /* a folder, or a debuginfod's URL */
    "  problem TEXT);"

    "CREATE TABLE debug_files ("
    "  source TEXT NOT NULL REFERENCES symbol_sources ON DELETE CASCADE,"
    "  path TEXT NOT NULL,"
    "  stamp TEXT NOT NULL,"
    "  size INTEGER NOT NULL,"
    "  build_id TEXT," /* NULL for a file that is of no use */
    "  has_lines INTEGER NOT NULL,"
    "  supplement TEXT,"
    "  PRIMARY KEY (source, path)) WITHOUT ROWID;"
    "CREATE INDEX debug_files_by_build ON debug_files (build_id);"

    "CREATE TABLE missed_builds ("
    "  build_id TEXT PRIMARY KEY,"
    "  first_asked INTEGER NOT NULL,"
    "  last_asked INTEGER NOT NULL) WITHOUT ROWID;"

    "CREATE TABLE examined_reports ("
    "  report INTEGER PRIMARY KEY REFERENCES reports ON DELETE CASCADE);"

    "CREATE TABLE unnamed_builds ("
    "  report INTEGER NOT NULL REFERENCES reports ON DELETE CASCADE,"
    "  build_id TEXT NOT NULL,"
    "  tried INTEGER NOT NULL," /* the worth of the best debug file so far */
    "  PRIMARY KEY (report, build_id)) WITHOUT ROWID;"
    "CREATE INDEX unnamed_builds_by_build ON unnamed_builds (build_id, tried);"

    "CREATE TABLE rewordings ("
    "  report TEXT NOT NULL REFERENCES reports (id) ON DELETE CASCADE,"
    "  unnamed TEXT NOT NULL,"
    "  named TEXT NOT NULL,"
    "  UNIQUE (report, unnamed));"

    "CREATE TABLE named_keys ("
    "  key_digest TEXT NOT NULL," /* as the crash arrives */
    "  build_id TEXT NOT NULL,"
    "  named_digest TEXT NOT NULL,"
    "  is_parted INTEGER NOT NULL DEFAULT 0," /* names have shown it to be several bugs */
    "  PRIMARY KEY (key_digest, build_id)) WITHOUT ROWID;"

    /* To find a counted crash by its id, and a bucket's cause in any of its reports. */
    "CREATE INDEX counted_by_report ON counted (report);"
    "CREATE INDEX diagnosed_reports ON reports (bucket, worth) WHERE worth & 1;"

    /* Users' devices. */
    "ALTER TABLE counted ADD device TEXT;"
    "ALTER TABLE reports ADD device TEXT;"
    "UPDATE reports SET device ="
    "  (SELECT iif(json_valid(facts), substr(facts ->> '$.device.name', 1, 100), NULL)"
    "   FROM (SELECT group_concat(unzstd(data), '') AS facts"
    "         FROM (SELECT data FROM blobs WHERE digest = reports.json ORDER BY part)));"

    "CREATE TABLE bucket_devices ("
    "  bucket TEXT NOT NULL REFERENCES buckets ON DELETE CASCADE,"
    "  device TEXT NOT NULL," /* this and the next two are '' where they are unknown */
    "  driver TEXT NOT NULL,"
    "  driver_version TEXT NOT NULL,"
    "  count INTEGER NOT NULL,"
    "  PRIMARY KEY (bucket, device, driver, driver_version)) WITHOUT ROWID;"
    "INSERT INTO bucket_devices SELECT bucket, device, substr(ifnull(driver, ''), 1, 100),"
    "  substr(ifnull(driver_version, ''), 1, 100), count(*)"
    "  FROM reports WHERE device != '' GROUP BY 1, 2, 3, 4;"
    /* Of the crashes that have no report, only the driver is known. */
    "INSERT INTO bucket_devices SELECT bucket, '', name, version, count -"
    "  (SELECT ifnull(sum(count), 0) FROM bucket_devices"
    "   WHERE bucket = seen.bucket AND driver = name AND driver_version = version) AS rest"
    "  FROM bucket_versions AS seen WHERE subject = 'driver' AND rest > 0;"

    /* What a replay's job found. */
    "CREATE TABLE job_replays ("
    "  job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,"
    "  device TEXT NOT NULL,"
    "  driver TEXT,"
    "  version TEXT,"
    "  outcome TEXT NOT NULL,"
    "  hits INTEGER NOT NULL,"
    "  runs INTEGER NOT NULL,"
    "  detail TEXT,"
    "  PRIMARY KEY (job, device));"

    /* The driver that each device was last seen with. */
    "ALTER TABLE known_devices ADD driver TEXT;"
    "ALTER TABLE known_devices ADD version TEXT;"
    "ALTER TABLE known_devices ADD seen INTEGER NOT NULL DEFAULT 0;"

    /* A small upload that repeats a crash stays one file. Its row's json and trace are ''. */
    "CREATE TABLE report_files ("
    "  report INTEGER PRIMARY KEY REFERENCES reports ON DELETE CASCADE,"
    "  data BLOB NOT NULL);"
    "CREATE TRIGGER drop_rewritten_file AFTER UPDATE OF json ON reports"
    "  BEGIN DELETE FROM report_files WHERE report = old.number; END;",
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

/* The SQL function unzstd(), which gives NULL for damaged data. */
static void decompress(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    const void *compressed = sqlite3_value_blob(arguments[0]);
    size_t length = (size_t)sqlite3_value_bytes(arguments[0]);
    unsigned long long size = ZSTD_getFrameContentSize(compressed, length);

    g_autofree char *text = size <= INT_MAX ? g_try_malloc(size) : NULL;
    if (text && ZSTD_decompress(text, size, compressed, length) == size)
        sqlite3_result_text(call, g_steal_pointer(&text), (int)size, g_free);
}

struct error *schema_migrate(struct db *db)
{
    sqlite3_create_function(db->sqlite, "unzstd", 1, SQLITE_UTF8, NULL, decompress, NULL, NULL);
    return db_transact(db, apply_migrations, NULL);
}
