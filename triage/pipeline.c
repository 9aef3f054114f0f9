#include "triage/pipeline.h"

#include <inttypes.h>

#include "db/findings.h"
#include "triage/device_table.h"
#include "triage/export_check/check.h"
#include "triage/minimize.h"

enum {
    SECONDS_BETWEEN_LINES = 5, /* of the minimizer's progress */
    RACE_SECONDS = 20,
    RACE_RUNS = 30,
};

struct triage {
    struct db *db;
    const struct report *report;
    const struct triage_options *options;
    struct findings findings;
    struct device_list devices;
    bool can_run;
    bool has_new_rows;
    const atomic_bool *stop;
};

static void triage_clear(struct triage *triage)
{
    findings_clear(&triage->findings);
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

    TRY(devices_find(false, &triage->devices));
    FOR_EACH (device, triage->devices.devices) {
        if (device->problem)
            tell(listener, "leaving out %s: %s", device->name, device->problem);
        else
            triage->can_run = true;
    }

    if (!triage->can_run)
        tell(listener, "no OpenCL driver here has a device, so nothing is replayed");
    return NULL;
}

/* A row holds only for the version that it was made with. */
static bool has_row(const struct replay_table *replays, const struct device *device)
{
    g_autofree char *version = driver_release(&device->info);
    FOR_EACH (row, replays->rows) {
        if (g_strcmp0(row->device, device->name) == 0 && g_strcmp0(row->version, version) == 0)
            return true;
    }
    return false;
}

static bool has_several_threads(const struct trace *trace)
{
    FOR_EACH (call, trace->calls) {
        if ((*call)->thread != trace->calls.items[0]->thread && !(*call)->callback)
            return true;
    }
    return false;
}

/* No driver is blamed for a race that does not come back, so quick replays of one are repeated. */
static struct error *replay_on(struct triage *triage, const struct device *device)
{
    const struct report *report = triage->report;
    struct replay_plan plan = {report, .options = replay_options_for(report)};
    SCOPED(replay_table) added = {0};

    tell(triage->options->listener, "replaying on %s", device->name);
    g_autoptr(GTimer) timer = g_timer_new();
    TRY(device_table_add(triage->db, &plan, device, 0, &added));

    const struct replay *row = &added.rows.items[0];
    int runs = (int)MIN(RACE_SECONDS * row->runs / g_timer_elapsed(timer, NULL), RACE_RUNS);
    bool has_run = row->outcome == OUTCOME_PASSED || row->outcome == OUTCOME_INCONCLUSIVE;
    if (!has_run || runs <= row->runs || !device_has_driver(device, &report->device) ||
        report->fault.place == PLACE_APPLICATION || !has_several_threads(report->trace))
        return NULL;

    tell(triage->options->listener, "replaying on %s %d more times", device->name, runs);
    return device_table_add(triage->db, &plan, device, runs, &added);
}

static struct error *replay_everywhere(struct triage *triage)
{
    FOR_EACH (device, triage->devices.devices) {
        if (device->problem ||
            (!triage->options->again && has_row(&triage->findings.replays, device)))
            continue;

        TRY(replay_on(triage, device));
        triage->has_new_rows = true;
    }

    findings_clear(&triage->findings);
    return db_load_findings(triage->db, triage->report->id, &triage->findings);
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

static struct error *store_diagnosis(struct triage *triage)
{
    const struct triage_options *options = triage->options;
    struct diagnosis *diagnosis = &triage->findings.diagnosis;
    struct diagnosis_request request = {
        .report = triage->report,
        .replays = &triage->findings.replays,
        .devices = triage->can_run ? &triage->devices : NULL,
        .listener = options->listener,
    };

    if (!diagnosis->cause || triage->has_new_rows || options->again) {
        tell(options->listener, "diagnosing");
        diagnosis_clear(diagnosis);
        *diagnosis = diagnose(&request);
        TRY(db_save_diagnosis(triage->db, triage->report->id, diagnosis));
        if (!options->skip_experiments || !options->skip_minimizing)
            tell(options->listener, "the cause: %s", diagnosis->cause);
    }

    while (!options->skip_experiments && diagnose_further(&request, diagnosis))
        TRY(db_save_diagnosis(triage->db, triage->report->id, diagnosis));
    return NULL;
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

    tell(triage->options->listener, "minimizing");
    struct error *error = triage_minimize(triage->db, triage->report, &triage->findings, &options);
    if (!error || error->kind != ERROR_NOT_FOUND)
        return error;

    tell(triage->options->listener, "not minimized: %s", error->message);
    error_free(error);
    return NULL;
}

struct error *triage_run(struct db *db, const struct report *report,
                         const struct triage_options *options)
{
    SCOPED(triage) triage = {.db = db, .report = report, .options = options};
    TRY(db_load_findings(db, report->id, &triage.findings));
    TRY(find_devices(&triage));
    TRY(replay_everywhere(&triage));
    TRY(store_diagnosis(&triage));
    if (!triage.can_run || options->skip_minimizing)
        return NULL;

    if (!is_reproduced(&triage.findings.replays)) {
        tell(options->listener, "not minimized: no device reproduces the fault");
        return NULL;
    }

    triage.stop = options->make_stop_flag ? options->make_stop_flag() : NULL;
    TRY(store_reproducer(&triage));
    if (triage.stop && *triage.stop)
        return NULL;

    tell(options->listener, "checking the exported C program");
    return triage_check_export(db, report, &triage.findings, "c");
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
    TRY(devices_find(false, &devices));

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
