#include "db/report_loading.h"

#include "core/report/file.h"
#include "db/blobs.h"
#include "db/statement.h"

struct error *no_such_report(const char *name)
{
    return error_new(ERROR_NOT_FOUND, "there is no report '%s'; `crashtool list` shows the ids",
                     name);
}

struct loading {
    struct db *db;
    struct report *report;
};

static struct error *read_report(sqlite3_stmt *row, void *context)
{
    struct loading *loading = context;
    struct blob_user user = {sqlite3_column_int64(row, 0), USED_BY_REPORT};
    const char *json_digest = (const char *)sqlite3_column_text(row, 1);
    const char *lines_digest = (const char *)sqlite3_column_text(row, 2);

    g_autoptr(GBytes) json = NULL;
    AUTO(report) report = NULL;
    TRY(blob_load(loading->db, json_digest, &json));
    TRY(report_from_json(json, &report));

    g_clear_pointer(&report->trace, trace_free);
    TRY(blob_load_trace(loading->db, user, lines_digest, &report->trace));
    report->trusted = sqlite3_column_int(row, 3) != 0;
    loading->report = g_steal_pointer(&report);
    return NULL;
}

struct error *db_load_report(struct db *db, const char *id, struct report **report)
{
    struct loading loading = {.db = db};
    struct error *error =
        sql_query(db, "SELECT number, json, trace, trusted FROM reports WHERE id = ?1",
                  VALUES(TEXT(id)), read_report, &loading);
    if (error) {
        report_free(loading.report);
        return error_wrap(error, "cannot load report %s", id);
    }
    if (!loading.report)
        return no_such_report(id);

    *report = loading.report;
    return NULL;
}

struct error *db_load_report_facts(struct db *db, const char *id, struct report **report)
{
    g_autofree char *digest = NULL;
    TRY(sql_text(db, "SELECT json FROM reports WHERE id = ?1", VALUES(TEXT(id)), &digest));
    if (!digest)
        return no_such_report(id);

    g_autoptr(GBytes) json = NULL;
    TRY(blob_load(db, digest, &json));
    return report_from_json(json, report);
}
