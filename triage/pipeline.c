#include "triage/pipeline.h"

#include <inttypes.h>

#include "core/trace/api_model.h"
#include "db/findings.h"
#include "db/reports.h"
#include "runner/devices/shared_builds.h"
#include "triage/device_table.h"
#include "triage/export_check/check.h"
#include "triage/minimize.h"
#include "triage/rows.h"

enum {
    SECONDS_BETWEEN_LINES = 5 /* of the minimizer's progress */
};

struct triage {
    struct db *db;
    const struct report *report;
    const struct triage_options *options;
    struct findings findings;
    struct device_list devices;
    bool can_run;
    struct rows rows;
    char *told_cause;
    const atomic_bool *stop;
};

static void triage_clear(struct triage *triage)
{
    findings_clear(&triage->findings);
    rows_clear(&triage->rows);
    g_free(triage->told_cause);
    device_list_clear(&triage->devices);
}

G_GNUC_PRINTF(2, 3)
static void tell(step_listener *listener, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *step = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    listener(step);
}

/* ---- Replaying */

static struct error *find_devices(struct triage *triage)
{
    step_listener *listener = triage->options->listener;
    struct error *refusal = replay_check(triage->report);
    if (refusal && refusal->kind != ERROR_NOT_FOUND)
        return refusal;
    if (refusal) {
        tell(listener, "%s", refusal->message);
        error_free(refusal);
        return NULL;
    }

    TRY(devices_for(triage->report, &triage->devices));
    FOR_EACH (device, triage->devices.devices) {
        if (device->problem)
            tell(listener, "leaving out %s: %s", device->name, device->problem);
        else
            triage->can_run = true;
    }

    if (!triage->can_run)
        tell(listener, "no %s driver here has a device, so nothing is replayed",
             api_models[triage->report->device.api]->name);
    return NULL;
}

static bool is_reproduced(const struct replay_table *replays)
{
    FOR_EACH (row, replays->rows) {
        if (row->outcome == OUTCOME_REPRODUCED)
            return true;
    }
    return false;
}

/* ---- Diagnosing */

static struct diagnosis_request request_for(const struct triage *triage)
{
    return (struct diagnosis_request){
        .report = triage->report,
        .replays = &triage->rows.table,
        .devices = triage->can_run ? &triage->devices : NULL,
        .listener = triage->options->listener,
    };
}

static struct error *store_diagnosis(struct triage *triage)
{
    const struct triage_options *options = triage->options;
    struct diagnosis *diagnosis = &triage->findings.diagnosis;
    struct diagnosis_request request = request_for(triage);

    tell(options->listener, "diagnosing");
    diagnosis_clear(diagnosis);
    *diagnosis = diagnose(&request);
    TRY(db_save_diagnosis(triage->db, triage->report->id, diagnosis));

    if (g_strcmp0(triage->told_cause, diagnosis->cause) != 0)
        tell(options->listener, "the cause: %s", diagnosis->cause);
    g_free(triage->told_cause);
    triage->told_cause = g_strdup(diagnosis->cause);
    return NULL;
}

/* A kernel that faults on its own driver is mostly shown to be wrong with no other's help. */
static bool may_need_no_other_driver(const struct triage *triage)
{
    const struct rows *rows = &triage->rows;
    const struct replay *own = rows->own_device ? rows_find(rows, rows->own_device) : NULL;
    return own && own->hits > 0 && triage->report->fault.place == PLACE_KERNEL;
}

static struct error *replay_and_diagnose(struct triage *triage)
{
    struct rows *rows = &triage->rows;
    struct diagnosis *diagnosis = &triage->findings.diagnosis;
    TRY(rows_add_first(rows));
    if (rows->added > 0 || triage->options->again)
        diagnosis_clear(diagnosis);
    if (!diagnosis->cause && may_need_no_other_driver(triage))
        TRY(store_diagnosis(triage));

    size_t added = rows->added;
    bool is_settled = diagnosis->blame == BLAME_APPLICATION && may_need_no_other_driver(triage);
    TRY(rows_add_rest(rows, diagnosis));
    if (!diagnosis->cause || (rows->added > added && !is_settled))
        TRY(store_diagnosis(triage));

    /* No setting of a driver ends an endless loop, and each try would have to be waited out. */
    bool is_endless = is_settled && triage->report->fault.kind == FAULT_HANG;
    struct diagnosis_request request = request_for(triage);
    while (!triage->options->skip_experiments && !is_endless &&
           diagnose_further(&request, diagnosis))
        TRY(db_save_diagnosis(triage->db, triage->report->id, diagnosis));

    findings_clear(&triage->findings);
    return db_load_findings(triage->db, triage->report->id, &triage->findings);
}

/* To replay again is to forget the rows of the devices that are here, but not those of a farm. */
static void start_rows(struct triage *triage)
{
    triage->rows =
        (struct rows){triage->db, triage->report, &triage->devices, triage->options->listener,
                      .table = TAKE(triage->findings.replays)};

    struct rows *rows = &triage->rows;
    FOR_EACH (device, triage->devices.devices) {
        struct replay *row = (struct replay *)rows_find(rows, device);
        if (row && triage->options->again) {
            replay_clear(row);
            list_remove(&rows->table.rows, row - rows->table.rows.items);
        }
    }
}

/* ---- Minimizing */

void tell_minimize_steps(const struct progress *progress, void *context)
{
    struct minimize_steps *steps = context;
    if (progress->seconds < steps->last_line + SECONDS_BETWEEN_LINES)
        return;

    steps->last_line = progress->seconds;
    tell(steps->listener, "minimizing: %" PRIu64 " tokens and %" PRIu64 " calls so far",
         progress->tokens, progress->calls);
}

static struct error *store_reproducer(struct triage *triage)
{
    if (triage->findings.reproducer && triage->findings.reduction.finished)
        return NULL;

    struct minimize_steps steps = {.listener = triage->options->listener};
    struct minimize_options options = {
        .device = triage->options->device,
        .time_limit = triage->options->time_limit,
        .stop = triage->stop,
        .listener = tell_minimize_steps,
        .context = &steps,
    };
    if (triage->rows.own_telling.ending == ENDING_FAULT) {
        options.shown_in = rows_find(&triage->rows, triage->rows.own_device);
        options.shown_by = &triage->rows.own_telling;
    }

    tell(triage->options->listener, "minimizing");
    struct error *error = triage_minimize(triage->db, triage->report, &triage->findings, &options);
    if (!error || error->kind != ERROR_NOT_FOUND)
        return error;

    tell(triage->options->listener, "not minimized: %s", error->message);
    error_free(error);
    return NULL;
}

/* The stored report may name another launch by now, and exports are made from that. */
static struct error *load_if_changed(struct db *db, const struct report *report,
                                     struct report **stored)
{
    if (report->fault.kind != FAULT_DEVICE || !report->fault.earliest_call_number)
        return NULL;

    TRY(db_load_report(db, report->id, stored));
    (*stored)->trusted = report->trusted;
    return NULL;
}

struct error *triage_check_reproducer(struct db *db, const struct report *report,
                                      step_listener *listener, struct findings *findings)
{
    AUTO(report) stored = NULL;
    TRY(load_if_changed(db, report, &stored));

    tell(listener, "checking the exported C program");
    return triage_check_export(db, stored ?: report, findings, "c");
}

struct error *triage_run(struct db *db, const struct report *report,
                         const struct triage_options *options)
{
    SCOPED(triage) triage = {.db = db, .report = report, .options = options};
    TRY(db_load_findings(db, report->id, &triage.findings));
    TRY(find_devices(&triage));

    AUTO(shared_builds) builds = shared_builds_open(report);
    start_rows(&triage);
    TRY(replay_and_diagnose(&triage));
    if (!triage.can_run || options->skip_minimizing)
        return NULL;

    AUTO(report) stored = NULL;
    TRY(load_if_changed(db, report, &stored));
    report = triage.report = stored ?: report;

    if (!is_reproduced(&triage.findings.replays)) {
        tell(options->listener, "not minimized: no device reproduces the fault");
        return NULL;
    }

    triage.stop = options->make_stop_flag ? options->make_stop_flag() : NULL;
    TRY(store_reproducer(&triage));
    if (triage.stop && *triage.stop)
        return NULL;

    return triage_check_reproducer(db, report, options->listener, &triage.findings);
}

/* ---- A reproducer */

/* The replay's fault and stack, with its address where the application's memory was. */
static void adopt_fault(struct report *report, struct replay_result *seen)
{
    FOR_EACH (placement, seen->placements) {
        const struct object *region = trace_object(report->trace, placement->object);
        if (region && region->kind != OBJECT_MEM &&
            seen->fault.address - placement->address < placement->size) {
            seen->fault.address += region->address - placement->address;
            break;
        }
    }

    fault_clear(&report->fault);
    report->fault = TAKE(seen->fault);
    if (report->threads.count == 0)
        list_add(&report->threads);
    stack_clear(&report->threads.items[0]);
    report->threads.items[0] = TAKE(seen->stack);
}

struct error *triage_reproducer(struct db *db, const struct report *report, step_listener *listener,
                                struct findings *findings)
{
    SCOPED(replay_plan) plan = {0};
    TRY(replay_plan_make(db, report, &(struct replay_changes){.use_reproducer = true}, &plan));
    SCOPED(device_list) devices = {0};
    TRY(devices_for(report, &devices));

    AUTO(shared_builds) builds = shared_builds_open(report);
    AUTO(report) small = report_copy(report);
    trace_free(small->trace);
    small->trace = trace_copy(plan.trace);

    SCOPED(findings) found = {0};
    bool has_own_fault = false;
    FOR_EACH (device, devices.devices) {
        if (device->problem)
            continue;

        tell(listener, "replaying the reproducer on %s", device->name);
        SCOPED(replay_result) seen = {0};
        struct replay *row = list_add(&found.replays.rows);
        *row = replay_on_device(&(struct replay_request){.report = report, .trace = plan.trace},
                                device, &seen);

        bool is_better = !has_own_fault || device_has_driver(device, &report->device);
        if (row->outcome == OUTCOME_REPRODUCED && seen.ending == ENDING_FAULT && is_better) {
            adopt_fault(small, &seen);
            has_own_fault = true;
        }
    }

    struct diagnosis_request request = {small, &found.replays, &devices, .listener = listener};
    found.diagnosis = diagnose(&request);
    *findings = TAKE(found);
    return NULL;
}
