#include "runner/replay.h"

#include "core/model/program.h"
#include "runner/apis/replay.h"

enum {
    RUNS_TO_CONFIRM = 3, /* of a fault that depends on timing */
    RUNS_TO_FIND = 5,    /* before such a fault is taken to be absent */
    RETRY_SECONDS = 20,  /* of replay, after which no run is added unasked */
};

/* The runs on one device so far. */
struct attempt {
    const struct replay_request *request;
    const struct trace *trace;
    const struct device *device;
    struct replay_options options;

    struct replay row;
    struct replay_result telling;
    double seconds;
};

struct replay replay_row_for(const struct device *device)
{
    return (struct replay){
        .device = g_strdup(device->name),
        .driver = g_strdup(driver_name(&device->info)),
        .version = driver_release(&device->info),
    };
}

struct error *replay_check(const struct report *report)
{
    if (report->origin == ORIGIN_PASTED)
        return error_new(ERROR_NOT_FOUND,
                         "report %s was read from pasted text and has no calls to replay; ask for "
                         "a capture with `crashtool run`",
                         report->id);
    if (report->content == CONTENT_STACK)
        return error_new(ERROR_NOT_FOUND,
                         "report %s was sent without its calls, so it cannot be replayed; ask for "
                         "it with CRASHTOOL_CONSENT=data",
                         report->id);

    const char *api = api_models[trace_api(report->trace)]->name;
    if (report->trace->calls.count == 0 && report->fault.place == PLACE_APPLICATION)
        return error_new(ERROR_NOT_FOUND,
                         "report %s holds no %s call to replay: the crash lies outside %s",
                         report->id, api, api);
    if (report->trace->calls.count == 0)
        return error_new(ERROR_NOT_FOUND,
                         "report %s holds no %s call to replay; see `crashtool show`", report->id,
                         api);
    return sandbox_check(report->trusted);
}

/* Whether threads, callbacks, exit or freed memory leave the outcome to chance. */
static bool depends_on_timing(const struct attempt *attempt)
{
    const struct fault *fault = &attempt->request->report->fault;
    if (fault->place == PLACE_APPLICATION || fault_is_failed_call(fault) ||
        fault->kind == FAULT_HANG)
        return false;
    if (fault->during_exit)
        return true;

    FOR_EACH (call, attempt->trace->calls) {
        if ((*call)->thread != attempt->trace->calls.items[0]->thread ||
            (*call)->id == CALL_hostFree)
            return true;
    }
    return false;
}

static bool has_foreign_binary(const struct attempt *attempt)
{
    const struct device_info *captured = &attempt->request->report->device;
    if (!driver_name(captured) || device_has_driver(attempt->device, captured))
        return false;

    FOR_EACH (call, attempt->trace->calls) {
        if (!call_loads_device_binary(*call))
            continue;

        SCOPED(source) source = program_source(attempt->trace, (*call)->result.object);
        if (!source.text)
            return true;
    }
    return false;
}

static bool is_changed(const struct attempt *attempt)
{
    const struct replay_options *options = &attempt->options;
    return attempt->trace != attempt->request->report->trace || options->build_options ||
           options->environment || options->debug_info || options->unoptimized ||
           options->one_thread;
}

/* Among runs that disagree, the most telling one speaks for the row. */
static int weight_of(enum outcome outcome)
{
    if (outcome == OUTCOME_REPRODUCED)
        return 3;
    if (outcome == OUTCOME_PASSED || outcome == OUTCOME_INCONCLUSIVE)
        return 0;
    return outcome == OUTCOME_ERROR ? 1 : 2;
}

/* Takes over the result if it is the most telling so far. */
static void count_run(struct attempt *attempt, enum outcome outcome, const char *detail,
                      struct replay_result *result)
{
    struct replay *row = &attempt->row;
    attempt->seconds += result->seconds;
    row->hits += outcome == OUTCOME_REPRODUCED;
    if (row->runs++ > 0 && weight_of(outcome) <= weight_of(row->outcome))
        return;

    row->outcome = outcome;
    g_free(row->detail);
    row->detail = g_strdup(detail);
    replay_result_clear(&attempt->telling);
    attempt->telling = TAKE(*result);
}

static void run_once(struct attempt *attempt, const struct replay_options *options)
{
    SCOPED(replay_result) result = {0};
    AUTO(error) error = replay_once(attempt->trace, attempt->device, options, &result);

    g_autofree char *detail = error ? g_strdup(error->message) : NULL;
    enum outcome outcome =
        error ? OUTCOME_ERROR
              : replay_outcome(attempt->request->report, attempt->trace, &result, &detail);
    count_run(attempt, outcome, detail, &result);
}

static bool is_worth_another_run(const struct attempt *attempt)
{
    const struct replay *row = &attempt->row;
    const struct report *report = attempt->request->report;
    if (attempt->options.cancel && *attempt->options.cancel)
        return false;
    if (attempt->request->runs > 0)
        return row->runs < attempt->request->runs;

    bool may_vary = row->outcome == OUTCOME_REPRODUCED || row->outcome == OUTCOME_PASSED ||
                    row->outcome == OUTCOME_DIFFERENT;
    if (!may_vary || attempt->seconds > RETRY_SECONDS)
        return false;
    if (row->hits > 0)
        return row->runs < RUNS_TO_CONFIRM && (row->hits < row->runs || depends_on_timing(attempt));

    /* Where the application failed, a pass is a surprise. */
    bool should_fail =
        !is_changed(attempt) && device_has_driver(attempt->device, &report->device) &&
        report->fault.place != PLACE_APPLICATION && !fault_is_failed_call(&report->fault);
    return row->runs < RUNS_TO_FIND && (should_fail || depends_on_timing(attempt));
}

static void restart_count(struct attempt *attempt)
{
    attempt->row.runs = 0;
    attempt->row.hits = 0;
}

/* Waiting for each launch of the window names the one at fault. It may also hide the fault. */
static void narrow(struct attempt *attempt)
{
    const struct fault *fault = &attempt->request->report->fault;
    bool comes_late = api_models[trace_api(attempt->trace)]->has_late_faults;
    if (fault->place != PLACE_KERNEL || !(fault->earliest_call_number || comes_late) ||
        fault->kind == FAULT_HANG || attempt->options.finish_from)
        return;

    struct replay_options options = attempt->options;
    options.finish_from = comes_late ? 1 : fault->earliest_call_number;
    run_once(attempt, &options);

    struct replay *row = &attempt->row;
    const struct fault *seen = &attempt->telling.fault;
    if (row->outcome == OUTCOME_PASSED || row->outcome == OUTCOME_DIFFERENT) {
        restart_count(attempt);
    } else if (row->hits && fault->earliest_call_number && seen->call_number &&
               !seen->earliest_call_number) {
        g_autofree char *detail = row->detail;
        row->detail =
            g_strdup_printf("%s, narrowed to call %" G_GUINT64_FORMAT, detail, seen->call_number);
    }
}

/*
 * The allocator may find a heap's damage inside a call, where a plain replay is tried first. And
 * what lies beside a buffer in the worker is not what lay there in the application.
 */
static bool may_need_guards(const struct attempt *attempt)
{
    const struct fault *fault = &attempt->request->report->fault;
    enum outcome outcome = attempt->row.outcome;
    if (attempt->options.guard_buffers ||
        (outcome != OUTCOME_PASSED && outcome != OUTCOME_DIFFERENT))
        return false;

    return fault_may_be_overrun(fault) ||
           (fault_may_be_stray_access(fault) && device_is_processor(attempt->device) &&
            !device_is_checker(attempt->device));
}

/* Guards move the buffers too, so only a fault that they catch counts. */
static void try_guard_pages(struct attempt *attempt)
{
    if (!may_need_guards(attempt))
        return;

    struct attempt guarded = {attempt->request, attempt->trace, attempt->device,
                              .options = attempt->options};
    guarded.options.guard_buffers = true;
    run_once(&guarded, &guarded.options);

    if (guarded.row.hits > 0 && replay_guard_hit(&guarded.telling)) {
        restart_count(attempt);
        attempt->options = guarded.options;
        count_run(attempt, guarded.row.outcome, guarded.row.detail, &guarded.telling);
    }
    replay_clear(&guarded.row);
    replay_result_clear(&guarded.telling);
}

/* The dump takes the place of the error, so it needs a run of its own. */
static void add_dumped_place(struct attempt *attempt)
{
    struct replay_options options = attempt->options;
    options.environment = api_replays[attempt->device->api]->dump_settings;
    if (!options.environment || device_is_processor(attempt->device) || is_changed(attempt) ||
        attempt->row.hits == 0 || attempt->telling.fault.kind != FAULT_DEVICE)
        return;

    options.debug_info = true;
    SCOPED(replay_result) result = {0};
    AUTO(error) error = replay_once(attempt->trace, attempt->device, &options, &result);
    if (!result.dumped_place)
        return;

    g_autofree char *detail = attempt->row.detail;
    attempt->row.detail = g_strdup_printf("%s: %s", detail, result.dumped_place);
}

static bool reproduces_unchanged(const struct attempt *attempt)
{
    struct replay_options options = replay_options_for(attempt->request->report);
    options.cancel = attempt->options.cancel;
    struct replay_request request = {attempt->request->report, .options = &options};
    SCOPED(replay) row = replay_on_device(&request, attempt->device, NULL);
    return row.hits > 0;
}

/* A change that takes a fault away has passed, whatever the trace lacks, if it had that fault. */
static void question_pass(struct attempt *attempt)
{
    const struct report *report = attempt->request->report;
    if (attempt->row.outcome != OUTCOME_PASSED)
        return;

    g_autofree char *doubt = pass_doubt(report, attempt->trace, attempt->request->proof);
    if (!doubt)
        return;

    g_autofree char *lasting_doubt = pass_doubt(report, attempt->trace, PROOF_CURRENT);
    if (!lasting_doubt && is_changed(attempt) && reproduces_unchanged(attempt))
        return;

    attempt->row.outcome = OUTCOME_INCONCLUSIVE;
    attempt->row.detail = g_steal_pointer(&doubt);
}

struct replay replay_on_device(const struct replay_request *request, const struct device *device,
                               struct replay_result *telling)
{
    struct attempt attempt = {
        .request = request,
        .trace = request->trace ?: request->report->trace,
        .device = device,
        .options = request->options ? *request->options : replay_options_for(request->report),
        .row = replay_row_for(device),
    };

    if (!device->problem && has_foreign_binary(&attempt)) {
        g_autofree char *driver = driver_label(&request->report->device);
        attempt.row.outcome = OUTCOME_UNSUPPORTED;
        attempt.row.detail = g_strdup_printf("a program exists only as a binary for %s", driver);
        attempt.telling.ending = ENDING_UNSUPPORTED;
    } else {
        narrow(&attempt);
        if (attempt.row.runs == 0)
            run_once(&attempt, &attempt.options);
        try_guard_pages(&attempt);
        while (is_worth_another_run(&attempt))
            run_once(&attempt, &attempt.options);
        question_pass(&attempt);
        add_dumped_place(&attempt);
    }

    if (telling)
        *telling = TAKE(attempt.telling);
    replay_result_clear(&attempt.telling);
    return attempt.row;
}
