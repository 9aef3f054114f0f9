#include "db/unnamed_reports.h"

#include "core/report/file.h"
#include "db/blobs.h"
#include "db/findings.h"
#include "db/named_buckets.h"
#include "db/rewordings.h"
#include "db/statement.h"
#include "db/symbol_sources.h"

enum {
    MOST_AT_ONCE = 200
};

/* clang-format off */
SHAPE(examined_report,
      FIELD(examined_report, id),
      FIELD(examined_report, builds));

SHAPE(examined_reports, LIST_FIELD(examined_reports, rows, examined_report));

SHAPE(missing_build,
      FIELD(missing_build, build_id),
      FIELD(missing_build, reports),
      FIELD(missing_build, latest_report),
      FIELD(missing_build, module));

SHAPE(missing_builds, LIST_FIELD(missing_builds, rows, missing_build));
/* clang-format on */

/* ---- Examining */

/* They are taken in order of arrival, so that storing a report need not mark it. */
struct error *db_reports_to_examine(struct db *db, struct examined_reports *reports)
{
    return sql_list(
        db,
        "SELECT id FROM reports WHERE number >"
        " (SELECT ifnull(max(report), 0) FROM examined_reports) ORDER BY number LIMIT ?1",
        VALUES(INTEGER(MOST_AT_ONCE)), &examined_report_shape, &reports->rows);
}

static struct error *add_unnamed_build(struct db *db, const char *id, struct tried_build build)
{
    return sql_run(
        db, "INSERT OR IGNORE INTO unnamed_builds SELECT number, ?2, ?3 FROM reports WHERE id = ?1",
        VALUES(TEXT(id), TEXT(build.build_id), INTEGER(build.worth)));
}

static struct error *save_examined(struct db *db, void *context)
{
    const struct examined_reports *reports = context;
    FOR_EACH (report, reports->rows) {
        TRY(sql_run(
            db, "INSERT OR IGNORE INTO examined_reports SELECT number FROM reports WHERE id = ?1",
            VALUES(TEXT(report->id))));
        FOR_EACH (build_id, report->builds)
            TRY(add_unnamed_build(db, report->id, (struct tried_build){*build_id, 0}));
    }
    return NULL;
}

struct error *db_save_examined(struct db *db, const struct examined_reports *reports)
{
    return db_transact(db, save_examined, (void *)reports);
}

/* ---- Naming */

struct error *db_reports_to_name(struct db *db, struct string_list *ids)
{
    return sql_texts(db,
                     "SELECT id FROM reports WHERE number IN"
                     " (SELECT report FROM debug_files CROSS JOIN unnamed_builds AS unnamed"
                     "  ON unnamed.build_id = debug_files.build_id AND tried < " FILE_WORTH ")"
                     " ORDER BY number",
                     NULL, ids);
}

struct error *db_report_stamp(struct db *db, const char *id, char **stamp)
{
    return sql_text(db, "SELECT json || trace FROM reports WHERE id = ?1", VALUES(TEXT(id)), stamp);
}

struct saving {
    const struct named_report *report;
    GBytes *json;
    struct packed_trace packed;
    bool is_saved;
};

static void saving_clear(struct saving *saving)
{
    g_bytes_unref(saving->json);
    packed_trace_clear(&saving->packed);
}

/* Unlike db_rewrite_report() it leaves the data where it is, so that the write lock is brief. */
static struct error *replace_texts(struct db *db, const struct saving *saving)
{
    struct digest json = digest_of_bytes(saving->json);
    struct digest lines = digest_of_bytes(saving->packed.lines);
    const char *id = saving->report->id;
    TRY(sql_run(db,
                "DELETE FROM blob_uses WHERE (report, role, digest) IN"
                " (SELECT number, ?2, json FROM reports WHERE id = ?1 UNION"
                "  SELECT number, ?2, trace FROM reports WHERE id = ?1)",
                VALUES(TEXT(id), TEXT(USED_BY_REPORT))));

    struct blob_user user = {.role = USED_BY_REPORT};
    TRY(sql_integer(db, "UPDATE reports SET json = ?2, trace = ?3 WHERE id = ?1 RETURNING number",
                    VALUES(TEXT(id), TEXT(json.hex), TEXT(lines.hex)), &user.report));
    TRY(blob_store(db, user, json.hex, saving->json));
    return blob_store_trace(db, user, lines.hex, &saving->packed);
}

static struct error *save_named(struct db *db, void *context)
{
    struct saving *saving = context;
    const struct named_report *report = saving->report;
    g_autofree char *stamp = NULL;
    TRY(db_report_stamp(db, report->id, &stamp));
    if (!stamp || g_strcmp0(stamp, report->stamp) != 0)
        return NULL;

    TRY(sql_run(
        db, "DELETE FROM unnamed_builds WHERE report = (SELECT number FROM reports WHERE id = ?1)",
        VALUES(TEXT(report->id))));
    FOR_EACH (build, report->tried)
        TRY(add_unnamed_build(db, report->id, *build));
    if (!report->named)
        return NULL;

    saving->is_saved = true;
    TRY(replace_texts(db, saving));
    TRY(db_add_rewordings(db, report->unnamed, report->named));
    TRY(db_reword_diagnosis(db, report->id));
    return db_regroup_named(db, report->unnamed, report->named);
}

struct error *db_save_named(struct db *db, const struct named_report *report, bool *is_saved)
{
    SCOPED(saving) saving = {.report = report};
    if (report->named) {
        saving.json = report_to_json(report->named);
        saving.packed = trace_pack(report->named->trace);
    }

    TRY(db_transact(db, save_named, &saving));
    *is_saved = saving.is_saved;
    return NULL;
}

struct error *db_missing_builds(struct db *db, struct missing_builds *builds)
{
    return sql_list(db,
                    "SELECT build_id, count(*) AS reports, max(number), id AS latest_report"
                    " FROM unnamed_builds JOIN reports ON number = report"
                    " WHERE tried < " WORTH_OF_LINES " GROUP BY build_id ORDER BY 2 DESC, 3 DESC",
                    NULL, &missing_build_shape, &builds->rows);
}
