#include "triage/rows.h"

#include "core/model/source.h"
#include "core/trace/api_model.h"
#include "db/findings.h"
#include "diagnosis/runs/checks.h"
#include "diagnosis/runs/faulting_group.h"
#include "diagnosis/runs/trials.h"
#include "triage/device_table.h"

enum {
    RACE_SECONDS = 20,
    RACE_RUNS = 30,

    /* What the checker gets before the cause is sought. */
    GLIMPSE_ITEMS = 1 << 16,
    GLIMPSE_SECONDS = 1,
};

void rows_clear(struct rows *rows)
{
    replay_table_clear(&rows->table);
    replay_result_clear(&rows->own_telling);
}

/* A row holds only for the version that it was made with. */
const struct replay *rows_find(const struct rows *rows, const struct device *device)
{
    g_autofree char *version = driver_release(&device->info);
    FOR_EACH (row, rows->table.rows) {
        if (g_strcmp0(row->device, device->name) == 0 && g_strcmp0(row->version, version) == 0)
            return row;
    }
    return NULL;
}

static bool lacks_row(const struct rows *rows, const struct device *device)
{
    return device && !device->problem && !rows_find(rows, device);
}

/* Takes over the row, in the place of any that the device has. */
static struct error *store(struct rows *rows, struct replay row)
{
    struct replay *place = NULL;
    FOR_EACH (old, rows->table.rows) {
        if (g_strcmp0(old->device, row.device) == 0)
            place = old;
    }

    place = place ?: list_add(&rows->table.rows);
    replay_clear(place);
    *place = row;
    rows->added++;
    return db_save_replay(rows->db, rows->report->id, place);
}

static struct replay_request request_for(const struct rows *rows,
                                         const struct replay_options *options)
{
    struct replay_request request = {rows->report, .options = options};
    FOR_EACH (row, rows->table.rows) {
        if (row->outcome == OUTCOME_REPRODUCED)
            request.proof = PROOF_STORED;
    }
    return request;
}

static void announce_replay(const struct rows *rows, const struct device *device)
{
    g_autofree char *step = g_strconcat("replaying on ", device->name, NULL);
    rows->listener(step);
}

/* ---- The whole trace */

static bool has_several_threads(const struct trace *trace)
{
    FOR_EACH (call, trace->calls) {
        if ((*call)->thread != trace->calls.items[0]->thread && !(*call)->callback)
            return true;
    }
    return false;
}

/* No driver is blamed for a race that does not come back, so quick replays of one are repeated. */
static struct error *repeat_for_race(struct rows *rows, const struct device *device, double seconds)
{
    const struct report *report = rows->report;
    const struct replay *row = rows_find(rows, device);
    bool has_run = row->outcome == OUTCOME_PASSED || row->outcome == OUTCOME_INCONCLUSIVE;

    struct replay_request request = request_for(rows, NULL);
    request.runs = (int)MIN(RACE_SECONDS * row->runs / seconds, RACE_RUNS);
    if (!has_run || request.runs <= row->runs || !device_has_driver(device, &report->device) ||
        report->fault.place == PLACE_APPLICATION || !has_several_threads(report->trace))
        return NULL;

    g_autofree char *step =
        g_strdup_printf("replaying on %s %d more times", device->name, request.runs);
    rows->listener(step);
    return store(rows, replay_on_device(&request, device, NULL));
}

static struct error *add_whole(struct rows *rows, const struct device *device,
                               const struct replay_options *options)
{
    g_autoptr(GTimer) timer = g_timer_new();
    struct replay_request request = request_for(rows, options);
    SCOPED(replay_result) telling = {0};
    SCOPED(replay) row = replay_on_device(&request, device, &telling);

    bool was_still_building =
        telling.fault.kind == FAULT_HANG && telling.fault.place == PLACE_COMPILER;
    if (options && options->final_hang_timeout > 0 && was_still_building)
        return add_whole(rows, device, NULL);

    if (device == rows->own_device) {
        replay_result_clear(&rows->own_telling);
        rows->own_telling = row.hits > 0 ? TAKE(telling) : (struct replay_result){0};
    }
    TRY(store(rows, TAKE(row)));
    return repeat_for_race(rows, device, g_timer_elapsed(timer, NULL));
}

/* ---- The checker, which is about a hundred times slower than a driver */

static bool has_earlier_launch(const struct report *report)
{
    FOR_EACH (call, report->trace->calls) {
        if (call_has(*call, EFFECT_LAUNCH) && (*call)->began != report->fault.call_number)
            return true;
    }
    return false;
}

/* Only the whole trace shows whether an earlier kernel gives other results on the checker. */
static struct error *try_whole_on_checker(struct rows *rows, const struct device *checker)
{
    const struct report *report = rows->report;
    if (report->fault.kind == FAULT_HANG || !has_earlier_launch(report) ||
        trace_checker_work(report->trace) > GLIMPSE_ITEMS)
        return NULL;

    announce_replay(rows, checker);
    struct replay_options options = replay_options_for(report);
    options.hang_timeout = GLIMPSE_SECONDS;
    options.one_thread = options.unoptimized = true;

    struct replay_request request = request_for(rows, &options);
    request.runs = 1;
    SCOPED(replay_result) telling = {0};
    SCOPED(replay) row = replay_on_device(&request, checker, &telling);

    /* An earlier launch may be beyond the checker's limits, though the faulting group is not. */
    bool got_through = !checker_ran_out_of_time(&telling) && row.outcome != OUTCOME_REJECTED &&
                       row.outcome != OUTCOME_UNSUPPORTED;
    return got_through ? store(rows, TAKE(row)) : NULL;
}

/* The group's source is one text, in which the checker's lines have lost their files. */
static void place_findings(const struct rows *rows, const struct diagnosis *diagnosis,
                           struct replay_result *result)
{
    SCOPED(source) source = program_source(rows->report->trace, diagnosis->program);
    FOR_EACH (finding, result->checker_findings) {
        g_free(finding->place);
        finding->place = source.text && finding->line ? source_place(&source, finding->line) : NULL;
    }
}

static struct error *add_faulting_group(struct rows *rows, const struct device *checker,
                                        const struct diagnosis *diagnosis,
                                        const struct trace *group)
{
    struct replay_options options = options_after(rows->report, diagnosis);
    options.lifts_limits = true;
    options.unoptimized = true; /* as for the diagnosis, so that both have the same line */
    struct replay_request request = request_for(rows, &options);
    request.trace = group;
    request.runs = 1;

    SCOPED(replay_result) telling = {0};
    struct replay row = replay_on_device(&request, checker, &telling);
    if (row.outcome == OUTCOME_FLAGGED) {
        place_findings(rows, diagnosis, &telling);
        g_clear_pointer(&row.detail, g_free);
        replay_outcome(rows->report, group, &telling, &row.detail);
    } else {
        /* The checker's own frames do not show that it is in a kernel. */
        bool hangs = row.outcome == OUTCOME_REPRODUCED && rows->report->fault.kind == FAULT_HANG;
        g_autofree char *seen = row.detail;
        row.detail =
            g_strdup_printf("%s, with only the faulting %s run", hangs ? "hang" : seen ?: "no fault", api_models[checker->api]->words.group);
    }
    return store(rows, row);
}

/* ---- Together */

static const struct device *find_own_device(const struct rows *rows)
{
    FOR_EACH (device, rows->devices->devices) {
        if (!device->problem && device_has_driver(device, &rows->report->device))
            return device;
    }
    return NULL;
}

struct error *rows_add_first(struct rows *rows)
{
    rows->own_device = find_own_device(rows);
    if (lacks_row(rows, rows->own_device)) {
        const struct fault *fault = &rows->report->fault;
        struct replay_options options = replay_options_for(rows->report);
        rows->is_hasty = fault->kind == FAULT_HANG && fault->place == PLACE_KERNEL;
        options.final_hang_timeout = rows->is_hasty ? KNOWN_HANG_SECONDS : 0;

        announce_replay(rows, rows->own_device);
        TRY(add_whole(rows, rows->own_device, &options));
    }

    const struct device *checker = devices_checker(rows->devices);
    bool is_shown = rows->own_telling.ending == ENDING_FAULT;
    return is_shown && rows->report->fault.place == PLACE_KERNEL && lacks_row(rows, checker)
               ? try_whole_on_checker(rows, checker)
               : NULL;
}

struct error *rows_add_rest(struct rows *rows, const struct diagnosis *diagnosis)
{
    struct replay_options options = options_after(rows->report, diagnosis);
    FOR_EACH (device, rows->devices->devices) {
        bool is_unproven = device == rows->own_device && rows->is_hasty &&
                           rows_find(rows, device)->hits > 0 &&
                           diagnosis->blame != BLAME_APPLICATION;
        if (!lacks_row(rows, device) && !is_unproven)
            continue;

        announce_replay(rows, device);
        struct diagnosis_request request = {rows->report, &rows->table, .devices = rows->devices};
        bool needs_whole = !device_is_checker(device) || diagnosis->blame != BLAME_APPLICATION ||
                           rows->report->fault.kind == FAULT_MISMATCH;
        AUTO(trace) group = needs_whole ? NULL : trace_of_faulting_group(&request, diagnosis);
        TRY(group ? add_faulting_group(rows, device, diagnosis, group)
                  : add_whole(rows, device, &options));
    }
    return NULL;
}
