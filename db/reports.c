#include "db/reports.h"

#include "core/report/file.h"
#include "db/blobs.h"
#include "db/bucket_state.h"
#include "db/buckets.h"
#include "db/counts.h"
#include "db/crashes.h"
#include "db/instructions.h"
#include "db/report_entry.h"
#include "db/shared_sql.h"
#include "db/statement.h"

#define SELECT_ROWS "SELECT *, id IN (SELECT report FROM reproducers) AS minimized FROM reports"
#define MATCHES_FILTER                                                                             \
    " time >= ?1 AND trusted >= ?4 AND " RAN_ON("?5", "?6") " ORDER BY number DESC LIMIT ?2"

/* clang-format off */
SHAPE(report_row,
      FIELD(report_row, id),
      FIELD(report_row, bucket),
      FIELD(report_row, time),
      FIELD(report_row, kind),
      FIELD(report_row, title),
      FIELD(report_row, application),
      FIELD(report_row, application_version),
      FIELD(report_row, driver),
      FIELD(report_row, driver_version),
      FIELD(report_row, device),
      FIELD(report_row, origin),
      FIELD(report_row, minimized));

SHAPE(report_rows,
      LIST_FIELD(report_rows, rows, report_row));
/* clang-format on */

/* ---- Adding */

static struct error *insert_report(struct db *db, struct report_entry *entry)
{
    const struct report *report = entry->report;
    g_autofree char *release = driver_release(&report->device);

    TRY(sql_run(db,
                "INSERT INTO reports (id, bucket, time, kind, title, application,"
                " application_version, driver, driver_version, origin, trusted, json, trace,"
                " received, instruction, worth, is_inherited, device)"
                " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, nullif(?14, 0),"
                " ?15, 0, 0, " CUT("?16") ")",
                VALUES(TEXT(report->id), TEXT(entry->bucket), INTEGER(report->time),
                       TEXT(fault_kind_name(&report->fault)), TEXT(entry->signature.title),
                       TEXT(report->application.name), TEXT(report->application.version),
                       TEXT(driver_name(&report->device)), TEXT(release),
                       TEXT(report_origin_names[report->origin]), INTEGER(report->trusted),
                       TEXT(entry->json.hex), TEXT(entry->lines.hex), INTEGER(entry->received),
                       TEXT(entry->instruction), TEXT(report->device.name))));
    entry->number = sql_last_rowid(db);
    return NULL;
}

struct error *db_enter_report(struct db *db, struct report_entry *entry)
{
    const struct report *report = entry->report;
    entry->instruction = instruction_id_of_report(report, entry->signature.key);
    TRY(sql_text(db, "SELECT bucket FROM reports WHERE id = ?1", VALUES(TEXT(report->id)),
                 &entry->bucket));
    if (entry->bucket)
        return NULL;

    TRY(db_count_crash(db, report, &entry->signature, entry->instruction, &entry->bucket));
    TRY(insert_report(db, entry));
    TRY(db_raise_worth(db, report->id, worth_of(report->origin, report->content)));
    return db_enter_instruction(db, entry);
}

void report_entry_clear(struct report_entry *entry)
{
    signature_clear(&entry->signature);
    g_free(entry->instruction);
    g_free(entry->bucket);
}

struct addition {
    struct report_entry entry;
    GBytes *json;
    struct packed_trace packed;
};

static void addition_clear(struct addition *addition)
{
    report_entry_clear(&addition->entry);
    g_bytes_unref(addition->json);
    packed_trace_clear(&addition->packed);
}

static struct addition addition_of(const struct report *report)
{
    struct addition addition = {
        .entry = {.report = report, .signature = report_signature(report)},
        .json = report_to_json(report),
        .packed = trace_pack(report->trace),
    };
    addition.entry.json = digest_of_bytes(addition.json);
    addition.entry.lines = digest_of_bytes(addition.packed.lines);
    return addition;
}

static struct error *store_blobs(struct db *db, const struct addition *addition)
{
    struct blob_user user = {addition->entry.number, USED_BY_REPORT};
    TRY(blob_store(db, user, addition->entry.json.hex, addition->json));
    return blob_store_trace(db, user, addition->entry.lines.hex, &addition->packed);
}

static struct error *add_report(struct db *db, void *context)
{
    struct addition *addition = context;
    TRY(db_enter_report(db, &addition->entry));
    return addition->entry.number ? store_blobs(db, addition) : NULL;
}

struct error *db_add_report(struct db *db, const struct report *report, bool *is_new)
{
    SCOPED(addition) addition = addition_of(report);
    TRY(db_transact(db, add_report, &addition));

    if (is_new)
        *is_new = addition.entry.number != 0;
    return NULL;
}

static struct error *rewrite_report(struct db *db, void *context)
{
    struct addition *addition = context;
    struct report_entry *entry = &addition->entry;
    int worth = worth_of(entry->report->origin, entry->report->content);
    TRY(sql_integer(db,
                    "UPDATE reports SET json = ?2, trace = ?3, worth = worth & ?4 | ?5"
                    " WHERE id = ?1 RETURNING number",
                    VALUES(TEXT(entry->report->id), TEXT(entry->json.hex), TEXT(entry->lines.hex),
                           INTEGER(WORTH_DIAGNOSED | WORTH_MINIMIZED), INTEGER(worth)),
                    &entry->number));
    if (entry->number == 0)
        return no_such_report(entry->report->id);

    TRY(sql_run(db, "DELETE FROM blob_uses WHERE report = ?1 AND role = ?2",
                VALUES(INTEGER(entry->number), TEXT(USED_BY_REPORT))));
    return store_blobs(db, addition);
}

struct error *db_rewrite_report(struct db *db, const struct report *report)
{
    SCOPED(addition) addition = addition_of(report);
    return db_transact(db, rewrite_report, &addition);
}

/* ---- Finding */

static struct error *find_last(struct db *db, char **id)
{
    char *last = NULL;
    TRY(sql_text(db, "SELECT id FROM reports ORDER BY number DESC LIMIT 1", NULL, &last));
    if (!last)
        return error_new(ERROR_NOT_FOUND,
                         "there is no report yet; capture one with `crashtool run -- PROGRAM`");
    *id = last;
    return NULL;
}

static struct error *explain_absence(struct db *db, const char *name)
{
    SCOPED(crash_rows) crashes = {0};
    TRY(db_find_crashes(db, name, &crashes));
    if (crashes.rows.count > 1)
        return ambiguous_id(name);

    const struct crash_row *crash = crashes.rows.items;
    if (crashes.rows.count == 0)
        return no_such_report(name);
    return error_new(ERROR_NOT_FOUND,
                     "crash %s is only counted, and has no report here;"
                     " `crashtool show %s` shows its bucket",
                     crash->id, crash->bucket);
}

struct error *db_resolve_report(struct db *db, const char *name, char **id)
{
    if (strcmp(name, "last") == 0)
        return find_last(db, id);
    if (!*name)
        return no_such_report(name);

    SCOPED(string_list) found = {0};
    TRY(sql_texts(db, "SELECT id FROM reports WHERE " ID_STARTS("id") " LIMIT 2",
                  VALUES(TEXT(name)), &found));
    if (found.count == 0)
        TRY(sql_texts(db,
                      "SELECT report FROM buckets WHERE id IN (" BUCKETS_STARTING
                      ") AND report IS NOT NULL LIMIT 2",
                      VALUES(TEXT(name)), &found));

    if (found.count == 0)
        return explain_absence(db, name);
    if (found.count > 1)
        return ambiguous_id(name);
    *id = g_steal_pointer(&found.items[0]);
    return NULL;
}

struct error *db_report_row(struct db *db, const char *id, struct report_row *row)
{
    SCOPED(report_rows) found = {0};
    TRY(sql_list(db, SELECT_ROWS " WHERE id = ?1", VALUES(TEXT(id)), &report_row_shape,
                 &found.rows));
    if (found.rows.count == 0)
        return no_such_report(id);

    *row = TAKE(found.rows.items[0]);
    return NULL;
}

struct error *db_list_reports(struct db *db, const struct report_filter *filter,
                              struct report_rows *rows)
{
    /* Two statements, so that SQLite can use the bucket's index. */
    const char *sql = SELECT_ROWS " WHERE ?3 IS NULL AND" MATCHES_FILTER;
    if (filter->bucket)
        sql = SELECT_ROWS " WHERE bucket IN " WITH_DUPLICATES("?3") " AND" MATCHES_FILTER;

    int limit = filter->limit ? filter->limit : SQL_NO_LIMIT;
    return sql_list(db, sql,
                    VALUES(INTEGER(filter->since), INTEGER(limit), TEXT(filter->bucket),
                           INTEGER(filter->only_own), TEXT(filter->device), TEXT(filter->driver)),
                    &report_row_shape, &rows->rows);
}

static struct error *remove_bucket_if_empty(struct db *db, const char *bucket)
{
    int64_t count = 0;
    TRY(sql_integer(db, "SELECT count FROM buckets WHERE id = ?1", VALUES(TEXT(bucket)), &count));
    if (count > 0)
        return NULL;

    TRY(db_release_duplicates(db, bucket));
    return sql_run(db, "DELETE FROM buckets WHERE id = ?1", VALUES(TEXT(bucket)));
}

static struct error *remove_report(struct db *db, void *id)
{
    TRY(db_uncount_report(db, id));

    g_autofree char *bucket = NULL;
    TRY(sql_text(db, "DELETE FROM reports WHERE id = ?1 RETURNING bucket", VALUES(TEXT(id)),
                 &bucket));
    if (!bucket)
        return no_such_report(id);

    TRY(db_choose_reports(db, bucket));
    return remove_bucket_if_empty(db, bucket);
}

struct error *db_remove_report(struct db *db, const char *id)
{
    return db_transact(db, remove_report, (char *)id);
}
