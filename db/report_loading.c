#include "db/report_loading.h"

#include "core/report/file.h"
#include "db/blobs.h"
#include "db/statement.h"

struct error *no_such_report(const char *name)
{
    return error_new(ERROR_NOT_FOUND, "there is no report '%s'; `crashtool list` shows the ids",
                     name);
}

enum column {
    COLUMN_NUMBER,
    COLUMN_JSON,
    COLUMN_TRACE,
    COLUMN_TRUSTED,
    COLUMN_FILE,
};

struct loading {
    struct db *db;
    bool wants_trace;
    struct report *report;
};

static struct error *read_file(sqlite3_stmt *row, struct loading *loading)
{
    const void *data = sqlite3_column_blob(row, COLUMN_FILE);
    g_autoptr(GBytes) file = g_bytes_new_static(data, sqlite3_column_bytes(row, COLUMN_FILE));
    if (loading->wants_trace)
        return report_file_parse(file, REPORT_UNPACKED_LIMIT, &loading->report);
    return report_file_skim(file, REPORT_UNPACKED_LIMIT, &loading->report);
}

static struct error *read_blobs(sqlite3_stmt *row, struct loading *loading)
{
    g_autoptr(GBytes) json = NULL;
    TRY(blob_load(loading->db, (const char *)sqlite3_column_text(row, COLUMN_JSON), &json));
    TRY(report_from_json(json, &loading->report));
    if (!loading->wants_trace)
        return NULL;

    struct blob_user user = {sqlite3_column_int64(row, COLUMN_NUMBER), USED_BY_REPORT};
    g_clear_pointer(&loading->report->trace, trace_free);
    return blob_load_trace(loading->db, user, (const char *)sqlite3_column_text(row, COLUMN_TRACE),
                           &loading->report->trace);
}

static struct error *read_report(sqlite3_stmt *row, void *context)
{
    struct loading *loading = context;
    bool is_file = sqlite3_column_type(row, COLUMN_FILE) != SQLITE_NULL;
    TRY(is_file ? read_file(row, loading) : read_blobs(row, loading));
    loading->report->trusted = sqlite3_column_int(row, COLUMN_TRUSTED) != 0;
    return NULL;
}

static struct error *load(struct loading *loading, const char *id, struct report **report)
{
    struct error *error = sql_query(loading->db,
                                    "SELECT number, json, trace, trusted, data FROM reports"
                                    " LEFT JOIN report_files ON report = number WHERE id = ?1",
                                    VALUES(TEXT(id)), read_report, loading);
    if (error) {
        report_free(loading->report);
        return error_wrap(error, "cannot load report %s", id);
    }
    if (!loading->report)
        return no_such_report(id);

    *report = loading->report;
    return NULL;
}

struct error *db_load_report(struct db *db, const char *id, struct report **report)
{
    return load(&(struct loading){.db = db, .wants_trace = true}, id, report);
}

struct error *db_load_report_facts(struct db *db, const char *id, struct report **report)
{
    return load(&(struct loading){.db = db}, id, report);
}
