#include "runner/outcome.h"

#include "core/report/symptoms/build_log.h"
#include "core/trace/call_text.h"
#include "runner/apis/checker.h"
#include "runner/result/wrong_results.h"

/* An optimizer would drop or merge the very accesses and values that the checker is to see. */
static struct replay_options violation_options(const struct report *report)
{
    const struct violation *violation = &report->fault.violation;
    return (struct replay_options){
        .trusted = report->trusted,
        .stack_limit = report->host.stack_limit,
        .unoptimized = violation->kind != VIOLATION_MISUSE,
        .checks_races = violation->kind == VIOLATION_DATA_RACE ||
                        (violation->kind == VIOLATION_DIVERGENCE &&
                         api_checkers[trace_api(report->trace)]->faults_like_a_device),
        .forgives = true,
        .checks_uninitialized = violation->kind == VIOLATION_UNINITIALIZED,
        .lifts_limits = violation->kind != VIOLATION_MISUSE,
        .part = violation->part,
        .guard_buffers = violation_meets_guard(violation),
        .guards_starts = violation->offset < 0,
    };
}

struct replay_options replay_options_for(const struct report *report)
{
    const struct fault *fault = &report->fault;
    if (fault->kind == FAULT_VIOLATION)
        return violation_options(report);

    bool is_one_context = fault->place == PLACE_KERNEL || fault->place == PLACE_COMPILER ||
                          fault_is_failed_call(fault);
    return (struct replay_options){
        .trusted = report->trusted,
        .stack_limit = report->host.stack_limit,
        .guard_buffers = fault->place == PLACE_HEAP,
        .focus = is_one_context && !fault->earliest_call_number ? fault->call_number : 0,
        .read_before = fault->kind == FAULT_MISMATCH ? UINT64_MAX : 0,
        .fills_stacks = fault->kind == FAULT_MISMATCH,
        .expects_hang = fault->kind == FAULT_HANG,
        .overrun_patience =
            fault->kind == FAULT_SIGNAL || fault->kind == FAULT_DEVICE ? OVERRUN_PATIENCE : 0,
    };
}

bool fault_ends_replay(const struct fault *fault)
{
    return !fault_is_failed_call(fault) && fault->kind != FAULT_VIOLATION &&
           fault->kind != FAULT_MISMATCH;
}

struct outcome_detail {
    enum outcome outcome;
    char *detail;
};

static struct outcome_detail with_detail(enum outcome outcome, const char *detail)
{
    return (struct outcome_detail){outcome, g_strdup(detail)};
}

static const struct checker_finding *first_finding(const struct replay_result *result,
                                                   bool is_fatal)
{
    FOR_EACH (finding, result->checker_findings) {
        if ((finding->kind == FINDING_FATAL) == is_fatal && !finding->is_false_alarm)
            return finding;
    }
    return NULL;
}

/* The checker tells of an atomic operation, or of `+=`, as a read and then as a write. */
static const struct checker_finding *prefer_write(const struct replay_result *result,
                                                  const struct checker_finding *first)
{
    FOR_EACH (finding, result->checker_findings) {
        if (first->kind == FINDING_INVALID_READ && finding->kind == FINDING_INVALID_WRITE &&
            finding->address == first->address && finding->line == first->line)
            return finding;
    }
    return first;
}

static struct outcome_detail flag(const struct checker_finding *finding)
{
    GString *text = g_string_new(NULL);
    const char *address = strstr(finding->text, " at ");
    g_string_append_len(text, finding->text, address ? address - finding->text : -1);
    if (finding->kernel)
        g_string_append_printf(text, " in %s", finding->kernel);
    if (finding->place)
        g_string_append_printf(text, ", %s", finding->place);
    return (struct outcome_detail){OUTCOME_FLAGGED, g_string_free(text, FALSE)};
}

struct fault replay_guard_violation(const struct replay_result *result)
{
    const struct placement *hit = replay_guard_hit(result);
    if (!hit)
        return (struct fault){0};

    return (struct fault){
        .kind = FAULT_VIOLATION,
        .violation = {.kind = VIOLATION_BAD_ACCESS,
                      .actor.writes = result->fault.access == ACCESS_WRITE,
                      .object = hit->object,
                      .offset = (int64_t)(result->fault.address - hit->address)},
        .place = PLACE_KERNEL,
        .kernel = result->fault.kernel,
    };
}

static const struct call_result *result_of_call(const struct trace *trace,
                                                const struct replay_result *result, uint64_t number)
{
    static const struct call_result none;
    size_t index = trace_call_index(trace, number);
    return trace_call(trace, number) && index < result->calls.count ? &result->calls.items[index]
                                                                    : &none;
}

/* The calls themselves show a misuse, so to make them is to repeat it. */
static struct fault find_flagged(const struct fault *expected, const struct trace *trace,
                                 const struct replay_result *result)
{
    if (expected->violation.kind == VIOLATION_MISUSE)
        return result_of_call(trace, result, expected->call_number)->began ? *expected
                                                                           : (struct fault){0};

    FOR_EACH (finding, result->checker_findings) {
        struct fault seen;
        if (checker_finding_to_fault(finding, &seen) &&
            fault_same(expected, &seen, AGREE_ACROSS_DEVICES))
            return seen;
    }
    return replay_guard_violation(result);
}

struct run_ending replay_observe(const struct fault *expected, const struct trace *trace,
                                 const struct replay_result *result)
{
    struct run_ending run = {
        .fault = result->ending == ENDING_FAULT ? &result->fault : NULL,
        .build_log = result->build_log,
        .is_overrun = replay_overrun(result) != NULL,
        .has_wrong_results = replay_has_wrong_results(expected, trace, result, NULL),
    };

    const struct call_result *call = result_of_call(trace, result, expected->call_number);
    if (fault_is_failed_call(expected) && call->ended)
        run.status = call->status;
    if (expected->kind == FAULT_VIOLATION)
        run.flagged = find_flagged(expected, trace, result);
    return run;
}

static struct outcome_detail repeated_violation(const struct fault *fault,
                                                const struct replay_result *result)
{
    if (fault->violation.kind == VIOLATION_MISUSE)
        return with_detail(OUTCOME_REPRODUCED, result->detail ?: "the call was made");

    return (struct outcome_detail){
        OUTCOME_REPRODUCED, g_strdup_printf("%s in %s", fault_name(fault), fault->kernel ?: "?")};
}

static bool is_hidden_from(const struct fault *fault, const struct replay_result *result)
{
    return fault->kind == FAULT_VIOLATION && !result->checker_findings.was_watched &&
           !violation_meets_guard(&fault->violation);
}

static struct outcome_detail judge(const struct report *report, const struct trace *trace,
                                   const struct replay_result *result)
{
    static const enum outcome by_ending[] = {
        [ENDING_FAULT] = OUTCOME_DIFFERENT,           [ENDING_REJECTED] = OUTCOME_REJECTED,
        [ENDING_BUILD_FAILED] = OUTCOME_BUILD_FAILED, [ENDING_UNSUPPORTED] = OUTCOME_UNSUPPORTED,
        [ENDING_TIMED_OUT] = OUTCOME_ERROR,           [ENDING_CANCELLED] = OUTCOME_ERROR,
    };

    const struct fault *fault = &report->fault;
    struct run_ending run = replay_observe(fault, trace, result);
    bool matches = fault_is_shown(fault, &run, AGREE_ACROSS_DEVICES);
    if (matches && run.status && fault->kind == FAULT_FAILED_BUILD && run.build_log)
        return (struct outcome_detail){
            OUTCOME_REPRODUCED,
            build_log_summary(trace, trace_call(trace, fault->call_number), run.build_log)};
    const char *lack = result_of_call(trace, result, fault->call_number)->lack;
    if (run.status && lack)
        return with_detail(OUTCOME_UNSUPPORTED, lack);
    if (run.status) {
        g_autofree char *status = status_text(run.status);
        return (struct outcome_detail){
            matches ? OUTCOME_REPRODUCED : OUTCOME_REJECTED,
            g_strdup_printf("%s returned %s", fault->call ?: "the call", status)};
    }
    if (matches && replay_guard_hit(result))
        return (struct outcome_detail){OUTCOME_REPRODUCED,
                                       g_strdup_printf("%s, at a guard page", result->detail)};
    if (matches && fault->kind == FAULT_VIOLATION)
        return repeated_violation(fault, result);
    if (matches && run.has_wrong_results)
        return (struct outcome_detail){OUTCOME_REPRODUCED,
                                       wrong_results_text(fault, trace, result)};
    if (matches)
        return with_detail(OUTCOME_REPRODUCED, result->detail);

    const struct checker_finding *finding = first_finding(result, false);
    if (finding)
        return flag(prefer_write(result, finding));
    if (first_finding(result, true))
        return with_detail(OUTCOME_UNSUPPORTED, "the checker cannot run this kernel");
    if (result->ending == ENDING_FINISHED && is_hidden_from(fault, result))
        return with_detail(OUTCOME_INCONCLUSIVE, "only the checker can see this finding");
    if (result->ending == ENDING_FINISHED && replay_lacks_results(fault, trace, result))
        return with_detail(OUTCOME_INCONCLUSIVE, "there are no results to compare");
    if (result->ending == ENDING_FINISHED)
        return with_detail(OUTCOME_PASSED, NULL);
    return with_detail(by_ending[result->ending], result->detail);
}

/* Whatever else went wrong may follow from the calls that were left out. */
static void allow_for_left_out(struct outcome_detail *found, const struct trace *trace,
                               const struct replay_result *result)
{
    bool lacks_calls = false;
    FOR_EACH (call, trace->calls)
        lacks_calls |= call_has(*call, EFFECT_UNREPLAYABLE);

    bool may_follow = found->outcome == OUTCOME_DIFFERENT || found->outcome == OUTCOME_REJECTED ||
                      found->outcome == OUTCOME_FLAGGED;
    if (result->left_out.count == 0 ||
        (found->outcome != OUTCOME_PASSED && !(lacks_calls && may_follow)))
        return;

    g_autofree char *names = string_list_in_prose(&result->left_out);
    g_autofree char *seen = found->detail;
    found->outcome = OUTCOME_INCONCLUSIVE;
    found->detail = g_strdup_printf("%s, but %s cannot be replayed", seen ?: "no fault", names);
}

enum outcome replay_outcome(const struct report *report, const struct trace *trace,
                            const struct replay_result *result, char **detail)
{
    struct outcome_detail found = judge(report, trace, result);
    allow_for_left_out(&found, trace, result);
    if (detail)
        *detail = found.detail;
    else
        g_free(found.detail);
    return found.outcome;
}
