#include "diagnosis/runs/checks.h"

#include "core/edit/isolate.h"
#include "diagnosis/runs/guards.h"
#include "diagnosis/runs/narrow.h"
#include "diagnosis/runs/trials.h"
#include "runner/apis/checker.h"

/* The checker is about a hundred times slower than a driver. */
enum {
    QUICK_ITEMS = 1 << 18,  /* work-items that it gets through in a few seconds */
    ITEMS_PER_LAUNCH = 256, /* what a launch costs it, in work-items */
    PART_ITEMS = 1 << 12,
    CHECK_SECONDS = 60,
    HANG_CHECK_SECONDS = 3 * EXPECTED_HANG_TIMEOUT, /* it may well never end there either */
};

double trace_checker_work(const struct trace *trace)
{
    double work = 0;
    FOR_EACH (call, trace->calls) {
        if (!call_has(*call, EFFECT_LAUNCH))
            continue;

        double items = 1;
        FOR_EACH (size, call_value(*call, MEANS_RANGE)->list)
            items *= (double)size->number;
        work += (items + ITEMS_PER_LAUNCH) * (1 + (double)(*call)->repeats);
    }
    return work;
}

static struct replay_options checker_options(const struct diagnosis_context *context,
                                             const struct checks *checks)
{
    struct replay_options options = plain_options(context);
    options.focus = checks->launch ? 0 : options.focus;
    options.finish_from = 1;
    /* An optimizer gives a load the line of its first use. */
    options.unoptimized = checks->launch && !standing_checker(context);
    options.lifts_limits |= checks->launch != NULL;
    options.time_limit = CHECK_SECONDS;
    if (options.expects_hang)
        options.hang_timeout = HANG_CHECK_SECONDS;
    return options;
}

static void run_checker(struct diagnosis_context *context, struct checks *checks, const char *step)
{
    struct replay_options options = checker_options(context, checks);
    checks->result = replay_step(context, step, checks->trace, context->checker, &options);
    checks->is_complete = checks->result && checks->result->ending == ENDING_FINISHED;
}

static void check_whole(struct diagnosis_context *context, struct checks *checks)
{
    checks->trace = trace_copy(context->trace);
    run_checker(context, checks, "checking every access");
}

/* Past a kernel that the checker cannot run, the real device gives the launch at fault its inputs.
 */
static void check_alone(struct diagnosis_context *context, struct checks *checks)
{
    const struct call *launch = context->call;
    bool can_run = is_about_launch(context) &&
                   api_checkers[context->checker->api]->has_code(context->model, launch);
    const struct replay_result *before = can_run ? contents_before(context, launch) : NULL;
    struct trace *alone =
        before ? trace_of_launch(context->trace, launch->began,
                                 &(struct snapshot){before->placements, before->contents})
               : NULL;
    if (!alone)
        return;

    trace_free(checks->trace);
    checks->trace = alone;
    checks->launch = launch;
    run_checker(context, checks, "checking the launch that faults");
}

static void check_part(struct diagnosis_context *context, struct checks *checks,
                       uint64_t most_items)
{
    const struct call *at_fault = context->call;
    const struct call *suspect = find_suspect_launch(context);
    if (!suspect)
        return;

    context_set_call(context, suspect);
    SCOPED(part) part = narrow_launch(context, most_items);
    context_set_call(context, at_fault);
    if (!part.trace)
        return;

    trace_free(checks->trace);
    checks->trace = g_steal_pointer(&part.trace);
    checks->launch = suspect;
    run_checker(context, checks, "checking the launch that faults");

    /* An earlier launch may have done the damage. */
    checks->is_complete = checks->is_complete && (part.faults || suspect == at_fault);
}

bool checker_ran_out_of_time(const struct replay_result *result)
{
    bool is_slow = result && (result->ending == ENDING_TIMED_OUT ||
                              (result->ending == ENDING_FAULT && result->fault.kind == FAULT_HANG));
    return is_slow && result->checker_findings.count == 0;
}

/* Its row of the device table may show already that the checker does not get through the trace. */
static bool is_too_slow(const struct diagnosis_context *context)
{
    FOR_EACH (row, context->replays->rows) {
        if (g_strcmp0(row->device, context->checker->name) == 0)
            return row->outcome == OUTCOME_ERROR;
    }
    return false;
}

static void checks_free(void *data)
{
    struct checks *checks = data;
    trace_free(checks->trace);
    g_free(checks);
}

const struct checks *context_checks(struct diagnosis_context *context)
{
    const struct checks *known = g_datalist_get_data(&context->kept, "checks");
    if (known)
        return known;

    struct checks *checks = g_new0(struct checks, 1);
    g_datalist_set_data_full(&context->kept, "checks", checks, checks_free);
    double work = trace_checker_work(context->trace);
    checks->is_complete = work == 0;
    if (work == 0 || !context->checker)
        return checks;

    if (standing_checker(context)) {
        check_whole(context, checks);
        if (checks->result && checks->result->ending == ENDING_UNSUPPORTED &&
            context->device != context->checker)
            check_alone(context, checks);
        return checks;
    }

    /* Where a processor shows the fault, it finds the work-group sooner than the checker would. */
    if (context->row && is_kernel_fault(context) && fault_may_be_stray_access(context->fault) &&
        device_is_processor(context->device))
        check_part(context, checks, 1);
    if (checks->trace)
        return checks;

    if (work <= QUICK_ITEMS && !is_too_slow(context))
        check_whole(context, checks);
    if (!checks->trace || checker_ran_out_of_time(checks->result))
        check_part(context, checks, PART_ITEMS);
    if (!checks->trace && !is_too_slow(context))
        check_whole(context, checks);
    return checks;
}

const struct replay_result *check_again(struct diagnosis_context *context, const char *step,
                                        const char *const *settings)
{
    const struct checks *checks = context_checks(context);
    struct replay_options options = checker_options(context, checks);
    options.environment = settings;
    return checks->trace ? replay_step(context, step, checks->trace, context->checker, &options)
                         : NULL;
}

const struct replay_result *check_changed(struct diagnosis_context *context, const char *step,
                                          const struct trace *changed)
{
    struct replay_options options = checker_options(context, &(struct checks){0});
    return replay_step(context, step, changed, context->checker, &options);
}

const struct checker_finding_list *context_checker_findings(struct diagnosis_context *context)
{
    static const struct checker_finding_list none;
    const struct replay_result *result = context_checks(context)->result;
    return result ? &result->checker_findings : &none;
}

const char *finding_phrase(struct diagnosis_context *context, const struct checker_finding *finding)
{
    SCOPED(launch) launch = {0};
    context_launch(context, finding_launch(context, finding), &launch);
    SCOPED(source) source = source_of_place(context->trace, launch.program, finding->file);
    g_autofree char *place = finding->line ? source_place(&source, finding->line) : NULL;

    /* The checker's addresses mean nothing outside it. */
    const char *address = strstr(finding->text, " at ");
    int length = (int)(address ? (size_t)(address - finding->text) : strlen(finding->text));
    return phrase(context, "%s reports \"%.*s\" in kernel %s%s%s",
                  api_checkers[trace_api(context->trace)]->platform, length, finding->text,
                  finding->kernel ?: "?", place ? " at " : "", place ?: "");
}

const struct call *finding_launch(struct diagnosis_context *context,
                                  const struct checker_finding *finding)
{
    const struct checks *checks = context_checks(context);
    if (checks->launch)
        return checks->launch;

    /* A launch that was cut off has not left its number. It is the last call that began. */
    const struct call *call =
        trace_call(context->trace, finding->call_number ?: checks->result->call_number);
    return call && call_has(call, EFFECT_LAUNCH) ? call : NULL;
}

const struct checker_finding *find_strict_finding(struct diagnosis_context *context)
{
    /* One at a time, as the second often crashes the checker. */
    static const struct {
        const char *step;
        bool is_for_races;
    } strict_checks[] = {
        {"checking for data races", true},
        {"checking for uninitialized values", false},
    };

    const struct checks *checks = context_checks(context);
    for (size_t i = 0; checks->trace && i < G_N_ELEMENTS(strict_checks); i++) {
        struct replay_options options = checker_options(context, checks);
        options.checks_races = strict_checks[i].is_for_races;
        options.checks_uninitialized = !options.checks_races;

        const struct replay_result *result =
            replay_step(context, strict_checks[i].step, checks->trace, context->checker, &options);
        for (size_t k = 0; result && k < result->checker_findings.count; k++) {
            const struct checker_finding *finding = &result->checker_findings.items[k];
            if (finding->kind != FINDING_FATAL &&
                (!is_about_launch(context) || !g_strcmp0(finding->kernel, context->launch.name)))
                return finding;
        }
    }
    return NULL;
}
