#include "db/findings.h"

#include "core/report/driver_changes.h"
#include "db/blobs.h"
#include "db/buckets.h"
#include "db/connection.h"
#include "db/found_launch.h"
#include "db/job_replays.h"
#include "db/regroup.h"
#include "db/reports.h"
#include "db/rewordings.h"
#include "db/shared_sql.h"
#include "db/statement.h"

static char *encode(const struct shape *shape, const void *value)
{
    AUTO_JSON json = shape_to_json(shape, value, SET_FIELDS);
    GString *text = g_string_new(NULL);
    json_append(text, json);
    return g_string_free(text, FALSE);
}

static struct error *decode(sqlite3_stmt *row, const struct shape *shape, void *value)
{
    const char *text = (const char *)sqlite3_column_text(row, 0);
    AUTO_JSON json = NULL;
    TRY(json_parse(text, (size_t)sqlite3_column_bytes(row, 0), &json));
    return shape_from_json(shape, json, value);
}

static struct error *read_diagnosis(sqlite3_stmt *row, void *diagnosis)
{
    return decode(row, &diagnosis_shape, diagnosis);
}

static struct error *load_diagnosis(struct db *db, const char *id, struct diagnosis *diagnosis)
{
    return sql_query(db, "SELECT json FROM diagnoses WHERE report = ?1", VALUES(TEXT(id)),
                     read_diagnosis, diagnosis);
}

static struct error *load_replays(struct db *db, const char *id, struct replay_table *replays)
{
    return sql_list(db, "SELECT * FROM replays WHERE report = ?1 ORDER BY device", VALUES(TEXT(id)),
                    &replay_shape, &replays->rows);
}

/* ---- Saving */

struct new_replay {
    const char *id;
    const struct replay *replay;
};

static struct error *keep_earlier_version(struct db *db, const char *id,
                                          const struct replay *replay)
{
    const struct sql_value *values = VALUES(TEXT(id), TEXT(replay->device), TEXT(replay->version));
    TRY(sql_run(db,
                "DELETE FROM replays WHERE report = ?1 AND device = ?2 || '" EARLIER_VERSION_MARK
                "' || ?3",
                values));
    return sql_run(db,
                   "UPDATE OR REPLACE replays SET device = device || '" EARLIER_VERSION_MARK
                   "' || version"
                   " WHERE report = ?1 AND device = ?2 AND version NOT NULL AND version IS NOT ?3",
                   values);
}

/* The driver that failed may be gone by now, so that no triage could be repeated. */
static struct error *settle_blame(struct db *db, const char *id, const struct replay *replay)
{
    if (replay->outcome != OUTCOME_PASSED)
        return NULL;

    SCOPED(findings) stored = {0};
    TRY(load_replays(db, id, &stored.replays));
    TRY(load_diagnosis(db, id, &stored.diagnosis));
    return findings_settle_blame(&stored, replay) ? db_save_diagnosis(db, id, &stored.diagnosis)
                                                  : NULL;
}

static struct error *save_replay(struct db *db, void *context)
{
    const char *id = ((struct new_replay *)context)->id;
    const struct replay *replay = ((struct new_replay *)context)->replay;
    TRY(keep_earlier_version(db, id, replay));
    TRY(sql_run(db, "INSERT OR REPLACE INTO replays VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
                VALUES(TEXT(id), TEXT(replay->device), TEXT(replay->driver), TEXT(replay->version),
                       TEXT(outcome_names[replay->outcome]), INTEGER(replay->hits),
                       INTEGER(replay->runs), TEXT(replay->detail))));
    TRY(settle_blame(db, id, replay));
    return db_credit_replay(db, id, replay->device);
}

struct error *db_save_replay(struct db *db, const char *id, const struct replay *replay)
{
    return db_transact(db, save_replay, &(struct new_replay){id, replay});
}

/* Its report may have gained names while it was being made. */
static struct error *write_diagnosis(struct db *db, const char *id,
                                     const struct diagnosis *diagnosis)
{
    SCOPED(diagnosis) reworded = diagnosis_copy(diagnosis);
    TRY(db_apply_rewordings(db, id, &reworded));

    g_autofree char *json = encode(&diagnosis_shape, &reworded);
    return sql_run(db, "INSERT OR REPLACE INTO diagnoses (report, json) VALUES (?1, ?2)",
                   VALUES(TEXT(id), TEXT(json)));
}

struct saving {
    const char *id;
    const struct diagnosis *diagnosis;
};

static struct error *save_diagnosis(struct db *db, void *context)
{
    const struct saving *saving = context;
    TRY(db_name_found_launch(db, saving->id, saving->diagnosis->call_number));
    TRY(write_diagnosis(db, saving->id, saving->diagnosis));
    TRY(sql_run(
        db,
        "UPDATE buckets SET blame = ?2 WHERE id = (SELECT bucket FROM reports WHERE id = ?1)"
        " AND (?2 != 'unknown' OR report = ?1)",
        VALUES(TEXT(saving->id), TEXT(blame_names[saving->diagnosis->blame]))));
    TRY(db_raise_worth(db, saving->id, WORTH_DIAGNOSED));
    return db_regroup(db, saving->id);
}

struct error *db_save_diagnosis(struct db *db, const char *id, const struct diagnosis *diagnosis)
{
    return db_transact(db, save_diagnosis, &(struct saving){id, diagnosis});
}

struct error *db_reword_diagnosis(struct db *db, const char *id)
{
    SCOPED(diagnosis) stored = {0};
    TRY(load_diagnosis(db, id, &stored));
    return stored.cause ? write_diagnosis(db, id, &stored) : NULL;
}

/* NULL is the same only as NULL. */
static bool is_same_trace(const struct trace *first, const struct trace *second)
{
    if (!first || !second)
        return first == second;

    SCOPED(packed_trace) first_packed = trace_pack(first);
    SCOPED(packed_trace) second_packed = trace_pack(second);
    return g_bytes_equal(first_packed.lines, second_packed.lines);
}

struct new_reproducer {
    const char *id;
    const struct trace *trace;
    const struct reduction *reduction;
    const struct trace *outdated;
};

static struct error *write_reproducer(struct db *db, const struct new_reproducer *offered)
{
    g_autofree char *json = encode(&reduction_shape, offered->reduction);
    SCOPED(packed_trace) packed = trace_pack(offered->trace);
    struct digest lines = digest_of_bytes(packed.lines);
    TRY(sql_run(db,
                "INSERT OR REPLACE INTO reproducers (report, trace, likeness, json)"
                " VALUES (?1, ?2, ?3, ?4)",
                VALUES(TEXT(offered->id), TEXT(lines.hex), TEXT(offered->reduction->likeness),
                       TEXT(json))));

    struct blob_user user = {.role = USED_BY_REPRODUCER};
    TRY(sql_integer(db, "SELECT number FROM reports WHERE id = ?1", VALUES(TEXT(offered->id)),
                    &user.report));
    TRY(sql_run(db, "DELETE FROM blob_uses WHERE report = ?1 AND role = ?2",
                VALUES(INTEGER(user.report), TEXT(user.role))));
    TRY(blob_store_trace(db, user, lines.hex, &packed));
    return db_raise_worth(db, offered->id, WORTH_MINIMIZED);
}

static struct error *save_reproducer(struct db *db, void *context)
{
    const struct new_reproducer *offered = context;
    SCOPED(findings) stored = {0};
    TRY(db_load_findings(db, offered->id, &stored));
    if (stored.reproducer && reduction_is_worse(offered->reduction, &stored.reduction) &&
        !is_same_trace(stored.reproducer, offered->outdated))
        return NULL;

    if (!is_same_trace(stored.reproducer, offered->trace))
        TRY(sql_run(db, "DELETE FROM export_checks WHERE report = ?1", VALUES(TEXT(offered->id))));
    if (!offered->reduction->fault.earliest_call_number)
        TRY(db_name_found_launch(db, offered->id, offered->reduction->fault.call_number));
    return write_reproducer(db, offered);
}

struct error *db_save_reproducer_over(struct db *db, const char *id, const struct trace *reproducer,
                                      const struct reduction *reduction,
                                      const struct trace *outdated)
{
    return db_transact(db, save_reproducer,
                       &(struct new_reproducer){id, reproducer, reduction, outdated});
}

struct error *db_save_reproducer(struct db *db, const char *id, const struct trace *reproducer,
                                 const struct reduction *reduction)
{
    return db_save_reproducer_over(db, id, reproducer, reduction, NULL);
}

struct new_check {
    const char *id;
    const struct export_check *check;
    const struct trace *reproducer;
};

static struct error *save_export_check(struct db *db, void *context)
{
    const struct new_check *offered = context;
    SCOPED(findings) stored = {0};
    TRY(db_load_findings(db, offered->id, &stored));
    if (!is_same_trace(stored.reproducer, offered->reproducer))
        return NULL;

    g_autofree char *json = encode(&export_check_shape, offered->check);
    return sql_run(db, "INSERT OR REPLACE INTO export_checks VALUES (?1, ?2, ?3)",
                   VALUES(TEXT(offered->id), TEXT(offered->check->format), TEXT(json)));
}

struct error *db_save_export_check(struct db *db, const char *id, const struct export_check *check,
                                   const struct trace *reproducer)
{
    /* It only spares a later export the check. */
    if (sqlite3_db_readonly(db->sqlite, "main"))
        return NULL;
    return db_transact(db, save_export_check, &(struct new_check){id, check, reproducer});
}

struct report_findings {
    const char *id;
    const struct findings *findings;
};

static struct error *save_findings(struct db *db, void *context)
{
    const char *id = ((struct report_findings *)context)->id;
    const struct findings *findings = ((struct report_findings *)context)->findings;

    FOR_EACH (replay, findings->replays.rows)
        TRY(db_save_replay(db, id, replay));
    if (findings->diagnosis.cause)
        TRY(db_save_diagnosis(db, id, &findings->diagnosis));
    if (findings->reproducer)
        TRY(db_save_reproducer(db, id, findings->reproducer, &findings->reduction));
    FOR_EACH (check, findings->checks.rows)
        TRY(db_save_export_check(db, id, check, findings->reproducer));
    return NULL;
}

struct error *db_save_findings(struct db *db, const char *id, const struct findings *findings)
{
    return db_transact(db, save_findings, &(struct report_findings){id, findings});
}

/* ---- Loading */

struct loading {
    struct db *db;
    struct findings *findings;
};

static struct error *read_check(sqlite3_stmt *row, void *context)
{
    struct export_checks *checks = context;
    return decode(row, &export_check_shape, list_add(&checks->rows));
}

static struct error *read_reproducer(sqlite3_stmt *row, void *context)
{
    struct loading *loading = context;
    TRY(decode(row, &reduction_shape, &loading->findings->reduction));

    struct blob_user user = {sqlite3_column_int64(row, 1), USED_BY_REPRODUCER};
    return blob_load_trace(loading->db, user, (const char *)sqlite3_column_text(row, 2),
                           &loading->findings->reproducer);
}

static struct error *load_findings(struct db *db, const char *id, struct findings *findings)
{
    TRY(load_replays(db, id, &findings->replays));
    TRY(load_diagnosis(db, id, &findings->diagnosis));
    TRY(sql_query(db, "SELECT json FROM export_checks WHERE report = ?1 ORDER BY format",
                  VALUES(TEXT(id)), read_check, &findings->checks));

    struct loading loading = {db, findings};
    return sql_query(db,
                     "SELECT reproducers.json, number, reproducers.trace"
                     " FROM reproducers JOIN reports ON id = report WHERE report = ?1",
                     VALUES(TEXT(id)), read_reproducer, &loading);
}

struct error *db_load_findings(struct db *db, const char *id, struct findings *findings)
{
    SCOPED(findings) loaded = {0};
    TRY(error_wrap(load_findings(db, id, &loaded), "cannot load the findings of report %s", id));
    *findings = TAKE(loaded);
    return NULL;
}

static struct error *find_twin(struct db *db, const char *id, char **twin)
{
    return sql_text(
        db,
        "SELECT (SELECT id FROM reports JOIN diagnoses ON diagnoses.report = id"
        "  WHERE bucket = (SELECT bucket FROM reports WHERE id = ?1) AND " IS_DIAGNOSED
        "  AND EXISTS (SELECT 1 FROM replays WHERE replays.report = id)"
        "  ORDER BY EXISTS (SELECT 1 FROM reproducers WHERE reproducers.report = id) DESC,"
        "  worth DESC, number DESC LIMIT 1)",
        VALUES(TEXT(id)), twin);
}

struct error *db_load_known_findings(struct db *db, const struct report *report,
                                     struct findings *findings)
{
    g_autofree char *twin = NULL;
    if (report->trace->calls.count == 0)
        TRY(find_twin(db, report->id, &twin));
    if (!twin)
        return db_load_findings(db, report->id, findings);

    SCOPED(findings) loaded = {0};
    TRY(db_load_findings(db, twin, &loaded));
    TRY(db_load_report(db, twin, &loaded.twin));
    *findings = TAKE(loaded);
    return NULL;
}

struct error *db_likely_duplicates(struct db *db, const char *id, struct string_list *buckets)
{
    return sql_texts(db,
                     "SELECT DISTINCT bucket FROM reproducers JOIN reports ON id = report"
                     " WHERE likeness = (SELECT likeness FROM reproducers WHERE report = ?1)"
                     " AND bucket != (SELECT bucket FROM reports WHERE id = ?1) ORDER BY bucket",
                     VALUES(TEXT(id)), buckets);
}
