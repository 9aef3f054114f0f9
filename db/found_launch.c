#include "db/found_launch.h"

#include <inttypes.h>

#include "core/report/launch_stack.h"
#include "core/report/locate.h"
#include "db/bucket_moves.h"
#include "db/buckets.h"
#include "db/instructions.h"
#include "db/report_loading.h"
#include "db/reports.h"
#include "db/statement.h"
#include "db/transaction.h"

struct naming {
    const char *id;
    uint64_t call_number;
};

static bool is_earlier_in_window(const struct fault *fault, uint64_t call_number)
{
    return fault->kind == FAULT_DEVICE && fault->earliest_call_number &&
           call_number >= fault->earliest_call_number && call_number < fault->call_number;
}

static void name_launch(struct report *report, const struct call *launch)
{
    struct fault *fault = &report->fault;
    string_list_add(&report->notes,
                    "The capture knew only that the fault lay in calls %" PRIu64 " to %" PRIu64
                    ". A replay found the launch.",
                    fault->earliest_call_number, fault->call_number);

    g_clear_pointer(&fault->kernel_digest, g_free);
    g_clear_pointer(&fault->key_digest, g_free);
    fault->earliest_call_number = launch->repeats > 0 ? launch->began : 0;
    fault_name_call(fault, report->trace, launch);
    report_put_launch_first(report);
}

/* A bucket that held this crash alone goes. Its key stays free for that kernel's own faults. */
static struct error *move_crash(struct db *db, const char *id, const char *key, const char *to)
{
    g_autofree char *from = NULL;
    bool is_spare = false;
    TRY(sql_text(db, "SELECT bucket FROM reports WHERE id = ?1", VALUES(TEXT(id)), &from));
    if (strcmp(from, to) == 0)
        return NULL;

    TRY(sql_bool(db, "SELECT 1 FROM buckets WHERE id = ?1 AND count = 1 AND " BUCKET_IS_UNTOUCHED,
                 VALUES(TEXT(from)), &is_spare));
    if (is_spare) {
        TRY(db_merge_buckets(db, from, to));
        return sql_run(db, "UPDATE merged_buckets SET key_digest = 'free ' || id WHERE id = ?1",
                       VALUES(TEXT(from)));
    }

    /* That the key has led to two buckets has a server ask for its next crashes. */
    TRY(db_move_crashes(db, &(struct crash_choice){from, id, NULL}, to));
    return db_confirm_instruction(db, key, id, to);
}

static struct error *store_named(struct db *db, const struct report *report,
                                 const struct signature *before, const struct signature *after)
{
    g_autofree char *bucket = NULL;
    TRY(db_rewrite_report(db, report));
    TRY(sql_run(db, "UPDATE reports SET title = ?2 WHERE id = ?1",
                VALUES(TEXT(report->id), TEXT(after->title))));
    TRY(db_find_bucket(db, after->key, NULL, &bucket));
    if (!bucket)
        TRY(db_make_bucket(db, report, after, &bucket));
    return move_crash(db, report->id, before->key, bucket);
}

static struct error *name_found_launch(struct db *db, void *context)
{
    const struct naming *naming = context;
    AUTO(report) facts = NULL;
    AUTO(report) report = NULL;
    TRY(db_load_report_facts(db, naming->id, &facts));
    if (!is_earlier_in_window(&facts->fault, naming->call_number))
        return NULL;

    TRY(db_load_report(db, naming->id, &report));
    const struct call *launch = trace_call(report->trace, naming->call_number);
    if (!launch || !call_has(launch, EFFECT_LAUNCH))
        return NULL;

    name_launch(report, launch);
    if (g_strcmp0(report->fault.kernel, facts->fault.kernel) == 0 &&
        g_strcmp0(report->fault.kernel_digest, facts->fault.kernel_digest) == 0)
        return NULL;

    SCOPED(signature) before = report_signature(facts);
    SCOPED(signature) after = report_signature(report);
    return store_named(db, report, &before, &after);
}

struct error *db_name_found_launch(struct db *db, const char *id, uint64_t call_number)
{
    return call_number ? db_transact(db, name_found_launch, &(struct naming){id, call_number})
                       : NULL;
}
