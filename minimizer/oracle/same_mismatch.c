#include "minimizer/oracle/same_mismatch.h"

#include "core/model/device_memory.h"
#include "core/model/written.h"
#include "diagnosis/checker/launch_check.h"
#include "diagnosis/mismatch/arithmetic.h"
#include "minimizer/measure/size.h"
#include "runner/result/wrong_results.h"
#include "source/text/api_results.h"
#include "source/text/expectation.h"

enum {
    RACE_MEMORY_LIMIT = 1 << 20, /* the checker takes many times the buffers' room */
    CONFIRMING_RUNS = 3,
    SLOWDOWN = 5,       /* against the original, past which a candidate is taken to hang */
    LEAST_PATIENCE = 3, /* in seconds */
};

static const double checker_seconds = 0.5; /* for which all work-items are checked */

/* What the checks make of a trace. */
struct definedness {
    bool is_checked;
    bool is_quick; /* the checker runs it sooner than a driver would compile it */
    size_t gaps;
    unsigned violations; /* a bit for each enum violation_kind */
    unsigned first_violation;
    bool is_arithmetic_checked;
    enum undefined_kind arithmetic;
    bool has_any_race; /* even between equal writes, which a maintainer may hold against it */
};

/* What one thread of the pool keeps. */
struct tools {
    struct warm_worker *reference;
    struct warm_worker *arithmetic;
    struct launch_checker *checker;
    struct parser *parser;
};

struct same_mismatch {
    const struct testbed *testbed;
    const struct report *report;
    int trials;
    struct bug_test *test;
    struct replay *confirmation;
    struct fault *confirmed;

    struct value memory; /* that differs, as the launch is given it */
    struct replay_options options;
    const struct device *checker;
    const struct device *reference;
    const struct device *witness; /* another driver that was right; or NULL */
    struct tools *tools;

    struct trace *original;
    struct definedness definedness;
    struct trace *with_results; /* the last that was confirmed, ending in its expectation */
};

/* ---- What needs no replay */

/* Memory that nothing wrote would differ by itself; a shorter buffer needs a checker's watch. */
static bool has_sound_memory(const struct same_mismatch *judge, const struct model *model,
                             const struct call *launch)
{
    AUTO(model) original = model_new(judge->original);
    SCOPED(id_list) reached = model_device_memory(model, launch);
    FOR_EACH (id, reached) {
        bool is_shorter = model_object(model, *id)->size < model_object(original, *id)->size;
        if (model_written(model, *id, launch->began) <
                model_written(original, *id, launch->began) ||
            (is_shorter && !judge->definedness.is_checked))
            return false;
    }
    return id_list_has(&reached, model_object(model, judge->memory.object)->whole);
}

/* The candidate with a read of the memory, which expects zeros for now; or NULL. */
static struct trace *with_read(const struct same_mismatch *judge, const struct trace *candidate)
{
    AUTO(model) model = model_new(candidate);
    const struct call *launch = trace_call(candidate, judge->report->fault.call_number);
    uint64_t size = model_object(model, judge->memory.object)->size;
    uint64_t offset = judge->memory.kind == VALUE_POINTER ? judge->memory.number : 0;
    if (!launch || size <= offset || size > G_MAXINT32 || !has_sound_memory(judge, model, launch))
        return NULL;

    g_autoptr(GBytes) zeros = g_bytes_new_take(g_malloc0(size - offset), size - offset);
    struct trace *reading = trace_copy(candidate);
    trace_add_expectation(reading, launch->began, &judge->memory, zeros);
    return reading;
}

/* ---- Replays */

static struct replay_result replay_on_reference(const struct same_mismatch *judge,
                                                const struct trace *trace, enum check_level level,
                                                int thread_index)
{
    struct warm_worker **worker = &judge->tools[thread_index].reference;
    *worker = *worker ?: warm_worker_new(judge->reference);

    struct replay_result result = {.ending = ENDING_UNSUPPORTED};
    AUTO(error) error = level == LEVEL_FRESH
                            ? replay_once(trace, judge->reference, &judge->options, &result)
                            : warm_worker_replay(*worker, trace, &judge->options, &result);
    return result;
}

/* Makes the trace expect what the reference gives. */
static bool learn_results(const struct same_mismatch *judge, struct trace *trace,
                          enum check_level level, int thread_index)
{
    SCOPED(replay_result) result = replay_on_reference(judge, trace, level, thread_index);
    g_autoptr(GBytes) results = replay_results(&judge->report->fault, trace, &result);
    if (results)
        trace_change_expectation(trace, results);
    return results != NULL;
}

static bool shows_mismatch(const struct same_mismatch *judge, const struct trace *trace,
                           const struct replay_result *result)
{
    struct run_ending run = replay_observe(&judge->report->fault, trace, result);
    return fault_is_shown(&judge->report->fault, &run, AGREE_ON_ONE_DEVICE);
}

static bool differs_on_device(const struct same_mismatch *judge, const struct trace *trace,
                              enum check_level level, int thread_index)
{
    enum replay_target target = level == LEVEL_FRESH ? TARGET_FRESH : TARGET_WARM;
    for (int trial = 0; trial < judge->trials; trial++) {
        SCOPED(replay_result) result =
            testbed_replay(judge->testbed, target, trace, &judge->options, thread_index);
        if (shows_mismatch(judge, trace, &result))
            return true;
    }
    return false;
}

static bool is_right_on(const struct same_mismatch *judge, const struct device *device,
                        const struct trace *trace, double *seconds)
{
    SCOPED(replay_result) result = {0};
    AUTO(error) error = replay_once(trace, device, &judge->options, &result);
    g_autoptr(GBytes) results = replay_results(&judge->report->fault, trace, &result);
    *seconds = MAX(*seconds, result.cpu_seconds);
    return !error && results && !shows_mismatch(judge, trace, &result);
}

/* ---- Staying defined */

static void consult_checker(const struct same_mismatch *judge, const struct trace *trace,
                            int thread_index, struct definedness *found)
{
    struct launch_checker **checker = &judge->tools[thread_index].checker;
    *checker = *checker ?: launch_checker_new(judge->checker, judge->report->trusted);
    launch_checker_set_patience(*checker, judge->options.hang_timeout);

    SCOPED(launch_verdict) verdict =
        check_launch(*checker, trace, judge->report->fault.call_number, checker_seconds);
    found->is_checked = verdict.items_checked > 0;
    found->gaps = verdict.gaps.count;
    FOR_EACH (fault, verdict.violations)
        found->violations |= 1U << fault->violation.kind;

    unsigned race = found->violations & 1U << VIOLATION_DATA_RACE;
    found->first_violation = race ?: found->violations & -found->violations;
    found->violations |= (unsigned)verdict.has_uninitialized << VIOLATION_UNINITIALIZED;
    found->is_quick = found->is_checked && verdict.whole_seconds < checker_seconds;
}

static void check_arithmetic(const struct same_mismatch *judge, const struct trace *trace,
                             int thread_index, struct definedness *found)
{
    struct parser **parser = &judge->tools[thread_index].parser;
    AUTO(error) error = *parser ? NULL : parser_open(judge->testbed->target, parser);
    AUTO(trace) checked = error ? NULL : trace_with_arithmetic_checks(trace, *parser);
    if (!checked)
        return;

    struct warm_worker **worker = &judge->tools[thread_index].arithmetic;
    *worker =
        *worker ?: warm_worker_new(judge->definedness.is_quick ? judge->checker : judge->reference);
    struct replay_options options = judge->options;
    const char *const settings[] = {api_results[trace_api(trace)]->equal_writes_setting, NULL};
    options.unoptimized = true;
    options.environment = settings;
    options.checks_races = trace_size(trace).of[MEASURE_MEMORY] <= RACE_MEMORY_LIMIT;

    SCOPED(replay_result) result = {0};
    AUTO(error) failure = warm_worker_replay(*worker, checked, &options, &result);
    found->is_arithmetic_checked =
        !failure && result.ending == ENDING_FINISHED && !checker_gave_up(&result.checker_findings);
    found->arithmetic = first_undefined_operation(&result).kind;
    FOR_EACH (finding, result.checker_findings)
        found->has_any_race |= finding->kind == FINDING_DATA_RACE;
}

static bool satisfies_checker(const struct same_mismatch *judge, const struct trace *trace,
                              int thread_index)
{
    const struct definedness *original = &judge->definedness;
    if (!original->is_checked)
        return true;

    struct definedness found = {0};
    consult_checker(judge, trace, thread_index, &found);
    return found.is_checked && found.gaps <= original->gaps &&
           !(found.violations & ~original->violations) &&
           found.first_violation == original->first_violation;
}

static bool keeps_arithmetic(const struct same_mismatch *judge, const struct trace *trace,
                             int thread_index)
{
    const struct definedness *original = &judge->definedness;
    if (!original->is_arithmetic_checked)
        return true;

    struct definedness found = {0};
    check_arithmetic(judge, trace, thread_index, &found);
    bool may_go = original->violations && !found.arithmetic;
    bool adds_race = found.has_any_race && !original->has_any_race && !original->violations;
    return found.is_arithmetic_checked && !adds_race &&
           (found.arithmetic == original->arithmetic || may_go);
}

/* ---- The test */

static enum candidate_result judge_candidate(void *context, const struct trace *candidate,
                                             enum check_level level, int thread_index)
{
    const struct same_mismatch *judge = context;
    AUTO(trace) trace = judge->reference ? with_read(judge, candidate) : NULL;
    if (!trace || !satisfies_checker(judge, trace, thread_index) ||
        !learn_results(judge, trace, level, thread_index))
        return CANDIDATE_INVALID;
    if (!differs_on_device(judge, trace, level, thread_index))
        return CANDIDATE_GONE;

    double seconds = 0;
    if (!keeps_arithmetic(judge, trace, thread_index) ||
        (level == LEVEL_FRESH && judge->witness &&
         !is_right_on(judge, judge->witness, trace, &seconds)))
        return CANDIDATE_INVALID;
    return CANDIDATE_SHOWN;
}

static void add_value(struct mismatch *mismatch, const struct device *device, bool is_expected)
{
    *list_add(&mismatch->values) = (struct device_value){
        g_strdup(device->name), driver_label(&device->info),
        g_strdup(is_expected ? mismatch->expected : mismatch->got), is_expected};
}

static void note_hit(struct same_mismatch *judge, const struct trace *trace,
                     const struct replay_result *result)
{
    fault_clear(judge->confirmed);
    *judge->confirmed = fault_copy(&judge->report->fault);
    struct mismatch *mismatch = &judge->confirmed->mismatch;
    replay_has_wrong_results(&judge->report->fault, trace, result, mismatch);

    FOR_EACH (value, mismatch->values)
        device_value_clear(value);
    g_free(TAKE(mismatch->values).items);
    add_value(mismatch, judge->reference, true);
    add_value(mismatch, &judge->testbed->device, false);

    AUTO(model) model = model_new(trace);
    SCOPED(launch) launch = {0};
    model_launch(model, trace_call(trace, judge->report->fault.call_number), &launch);
    for (size_t i = launch.arguments.count; i-- > 0;) {
        if (launch.arguments.items[i].value->object == judge->memory.object)
            mismatch->argument = i;
    }

    g_free(judge->confirmation->detail);
    judge->confirmation->detail = mismatch_text(mismatch);
    judge->confirmation->outcome = OUTCOME_REPRODUCED;
    judge->confirmation->hits++;
}

static bool confirm(void *context, const struct trace *candidate)
{
    struct same_mismatch *judge = context;
    struct replay *row = judge->confirmation;
    replay_clear(row);
    *row = replay_row_for(&judge->testbed->device);
    row->outcome = OUTCOME_PASSED;

    /* What is expected must be what the reference gives every time. */
    double seconds = 0;
    AUTO(trace) trace = judge->reference ? with_read(judge, candidate) : NULL;
    if (!trace || !learn_results(judge, trace, LEVEL_FRESH, 0) ||
        !is_right_on(judge, judge->witness ?: judge->reference, trace, &seconds))
        return false;

    for (; row->runs < CONFIRMING_RUNS * judge->trials; row->runs++) {
        SCOPED(replay_result) result =
            testbed_replay(judge->testbed, TARGET_FRESH, trace, &judge->options, 0);
        if (shows_mismatch(judge, trace, &result))
            note_hit(judge, trace, &result);
    }

    trace_free(judge->with_results);
    judge->with_results = g_steal_pointer(&trace);
    return row->hits >= (judge->trials == 1 ? CONFIRMING_RUNS : 2);
}

static struct trace *complete(void *context, const struct trace *candidate)
{
    const struct same_mismatch *judge = context;
    return trace_copy(judge->confirmation->hits ? judge->with_results : candidate);
}

/* ---- At the start */

static bool was_expected(const struct same_mismatch *judge, const struct device *device)
{
    FOR_EACH (value, judge->report->fault.mismatch.values) {
        if (g_strcmp0(value->device, device->name) == 0)
            return value->is_expected;
    }
    return true;
}

/* The checker compiles fastest, so it is the reference wherever it is right and quick. */
static void choose_references(struct same_mismatch *judge)
{
    double slowest = 0;
    for (int is_checker = 1; is_checker >= 0; is_checker--) {
        FOR_EACH (device, judge->testbed->devices.devices) {
            if (device->problem || device_is_checker(device) != is_checker || judge->witness ||
                strcmp(device->name, judge->testbed->device.name) == 0 ||
                !was_expected(judge, device))
                continue;

            double seconds = 0;
            if (!is_right_on(judge, device, judge->report->trace, &seconds))
                continue;

            bool takes_over =
                !judge->reference || (device_is_checker(judge->reference) && seconds < slowest);
            if (judge->reference && !takes_over)
                judge->witness = device;
            else
                judge->reference = device;
            slowest = takes_over ? seconds : slowest;
        }
    }
    judge->options.hang_timeout = LEAST_PATIENCE + SLOWDOWN * slowest;
}

bool same_mismatch_start_from(struct same_mismatch *judge, const struct trace *trace)
{
    trace_free(judge->original);
    judge->original = trace_copy(trace);
    if (!judge->reference)
        choose_references(judge);

    AUTO(trace) reading = judge->reference ? with_read(judge, trace) : NULL;
    if (!reading)
        return false;

    judge->definedness = (struct definedness){0};
    if (judge->checker)
        consult_checker(judge, reading, 0, &judge->definedness);
    check_arithmetic(judge, reading, 0, &judge->definedness);

    for (judge->test->level = LEVEL_WARM;; judge->test->level = LEVEL_FRESH) {
        bool is_shown = judge_candidate(judge, trace, judge->test->level, 0) == CANDIDATE_SHOWN;
        if (is_shown || judge->test->level == LEVEL_FRESH)
            return is_shown;
    }
}

struct same_mismatch *same_mismatch_new(const struct testbed *testbed, const struct report *report,
                                        int trials, struct bug_test *test,
                                        struct replay *confirmation, struct fault *confirmed)
{
    struct same_mismatch *judge = g_new(struct same_mismatch, 1);
    *judge = (struct same_mismatch){
        testbed,
        report,
        trials,
        test,
        confirmation,
        confirmed,
        .options = replay_options_for(report),
        .checker = devices_checker(&testbed->devices),
        .tools = g_new0(struct tools, thread_pool_size(testbed->pool)),
    };
    judge->options.skip_stack = true;

    SCOPED(expectation) expectation = {0};
    if (expectation_of(report->trace, &report->fault, &expectation))
        judge->memory = value_copy(call_value(expectation.read, MEANS_FROM));

    test->context = judge;
    test->judge = judge_candidate;
    test->study = NULL;
    test->confirm = confirm;
    test->complete = complete;
    return judge;
}

void same_mismatch_free(struct same_mismatch *judge)
{
    for (int i = 0; i < thread_pool_size(judge->testbed->pool); i++) {
        warm_worker_free(judge->tools[i].reference);
        warm_worker_free(judge->tools[i].arithmetic);
        launch_checker_free(judge->tools[i].checker);
        g_clear_pointer(&judge->tools[i].parser, parser_free);
    }
    g_free(judge->tools);
    value_clear(&judge->memory);
    trace_free(judge->original);
    trace_free(judge->with_results);
    g_free(judge);
}
