#include "triage/diagnosis/runs/checks.h"

#include "triage/diagnosis/runs/guards.h"
#include "triage/diagnosis/runs/narrow.h"
#include "triage/diagnosis/runs/trials.h"

/* The checker is about a hundred times slower than a driver. */
enum {
    QUICK_ITEMS = 1 << 18,  /* work-items that it gets through in a few seconds */
    ITEMS_PER_LAUNCH = 256, /* what a launch costs it, in work-items */
    PART_ITEMS = 1 << 12,
    CHECK_SECONDS = 60,
    HANG_CHECK_SECONDS = 3 * EXPECTED_HANG_TIMEOUT, /* it may well never end there either */
};

void checks_free(struct checks *checks)
{
    if (checks)
        trace_free(checks->trace);
    g_free(checks);
}

/* In work-items; 0 for a trace with no launch. */
static double estimate_work(const struct trace *trace)
{
    double work = 0;
    FOR_EACH (call, trace->calls) {
        if (!call_is(*call, TRAIT_LAUNCH))
            continue;

        double items = 1;
        FOR_EACH (size, call_argument(*call, "global")->list)
            items *= (double)size->number;
        work += (items + ITEMS_PER_LAUNCH) * (1 + (double)(*call)->repeats);
    }
    return work;
}

static struct play_options checker_options(const struct inquiry *inquiry,
                                           const struct checks *checks)
{
    struct play_options options = plain_options(inquiry);
    options.focus = checks->launch ? 0 : options.focus;
    options.finish_from = 1;
    options.time_limit = CHECK_SECONDS;
    if (options.expects_hang)
        options.hang_timeout = HANG_CHECK_SECONDS;
    return options;
}

static void run_checker(struct inquiry *inquiry, struct checks *checks, const char *step)
{
    struct play_options options = checker_options(inquiry, checks);
    checks->result = play_once(inquiry, step, checks->trace, inquiry->checker, &options);
    checks->is_complete = checks->result && checks->result->ending == ENDING_FINISHED;
}

static void check_whole(struct inquiry *inquiry, struct checks *checks)
{
    checks->trace = trace_copy(inquiry->trace);
    run_checker(inquiry, checks, "checking every access");
}

static void check_part(struct inquiry *inquiry, struct checks *checks, uint64_t most_items)
{
    const struct call *at_fault = inquiry->call;
    const struct call *suspect = find_suspect_launch(inquiry);
    if (!suspect)
        return;

    inquiry_set_call(inquiry, suspect);
    SCOPED(part) part = narrow_launch(inquiry, most_items);
    inquiry_set_call(inquiry, at_fault);
    if (!part.trace)
        return;

    trace_free(checks->trace);
    checks->trace = g_steal_pointer(&part.trace);
    checks->launch = suspect;
    run_checker(inquiry, checks, "checking the launch that faults");

    /* An earlier launch may have done the damage. */
    checks->is_complete = checks->is_complete && (part.faults || suspect == at_fault);
}

static bool ran_out_of_time(const struct play_result *result)
{
    bool is_slow = result && (result->ending == ENDING_TIMED_OUT ||
                              (result->ending == ENDING_FAULT && result->fault.kind == FAULT_HANG));
    return is_slow && result->complaints.count == 0;
}

/* Its row of the device table may show already that the checker does not get through the trace. */
static bool is_too_slow(const struct inquiry *inquiry)
{
    FOR_EACH (row, inquiry->replays->rows) {
        if (g_strcmp0(row->device, inquiry->checker->name) == 0)
            return row->outcome == OUTCOME_ERROR;
    }
    return false;
}

const struct checks *inquiry_checks(struct inquiry *inquiry)
{
    if (inquiry->checks)
        return inquiry->checks;

    struct checks *checks = inquiry->checks = g_new0(struct checks, 1);
    double work = estimate_work(inquiry->trace);
    checks->is_complete = work == 0;
    if (work == 0 || !inquiry->checker)
        return checks;

    /* Where a processor shows the fault, it finds the work-group sooner than the checker would. */
    if (inquiry->row && is_kernel_fault(inquiry) && fault_may_be_stray_access(inquiry->fault) &&
        device_is_processor(inquiry->device))
        check_part(inquiry, checks, 1);
    if (checks->trace)
        return checks;

    if (work <= QUICK_ITEMS && !is_too_slow(inquiry))
        check_whole(inquiry, checks);
    if (!checks->trace || ran_out_of_time(checks->result))
        check_part(inquiry, checks, PART_ITEMS);
    if (!checks->trace && !is_too_slow(inquiry))
        check_whole(inquiry, checks);
    return checks;
}

const struct complaint_list *inquiry_complaints(struct inquiry *inquiry)
{
    static const struct complaint_list none;
    const struct play_result *result = inquiry_checks(inquiry)->result;
    return result ? &result->complaints : &none;
}

bool is_invalid_access(const struct complaint *complaint)
{
    return complaint->kind == COMPLAINT_INVALID_READ || complaint->kind == COMPLAINT_INVALID_WRITE;
}

const char *complaint_phrase(struct inquiry *inquiry, const struct complaint *complaint)
{
    SCOPED(launch) launch = {0};
    launch_describe(inquiry->trace, complaint_launch(inquiry, complaint), &launch);
    SCOPED(source) source = program_source(inquiry->trace, launch.program);
    g_autofree char *place = complaint->line ? source_place(&source, complaint->line) : NULL;

    /* The checker's addresses mean nothing outside it. */
    const char *address = strstr(complaint->text, " at ");
    int length = (int)(address ? (size_t)(address - complaint->text) : strlen(complaint->text));
    return phrase(inquiry, "Oclgrind reports \"%.*s\" in kernel %s%s%s", length, complaint->text,
                  complaint->kernel ?: "?", place ? " at " : "", place ?: "");
}

const struct call *complaint_launch(struct inquiry *inquiry, const struct complaint *complaint)
{
    const struct checks *checks = inquiry_checks(inquiry);
    if (checks->launch)
        return checks->launch;

    /* A launch that was cut off has not left its number. It is the last call that began. */
    const struct call *call =
        trace_call(inquiry->trace, complaint->call_number ?: checks->result->call_number);
    return call && call_is(call, TRAIT_LAUNCH) ? call : NULL;
}

const struct complaint *find_strict_complaint(struct inquiry *inquiry)
{
    /* One at a time, as the second often crashes the checker. */
    static const struct {
        const char *step;
        const char *settings[2];
    } strict_checks[] = {
        {"checking for data races", {"OCLGRIND_DATA_RACES=1"}},
        {"checking for uninitialized values", {"OCLGRIND_UNINITIALIZED=1"}},
    };

    const struct checks *checks = inquiry_checks(inquiry);
    for (size_t i = 0; checks->trace && i < G_N_ELEMENTS(strict_checks); i++) {
        struct play_options options = checker_options(inquiry, checks);
        options.environment = strict_checks[i].settings;

        const struct play_result *result =
            play_once(inquiry, strict_checks[i].step, checks->trace, inquiry->checker, &options);
        for (size_t k = 0; result && k < result->complaints.count; k++) {
            const struct complaint *complaint = &result->complaints.items[k];
            if (complaint->kind != COMPLAINT_FATAL &&
                (!is_about_launch(inquiry) || !g_strcmp0(complaint->kernel, inquiry->launch.name)))
                return complaint;
        }
    }
    return NULL;
}
