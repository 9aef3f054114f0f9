#include "runner/outcome.h"

#include "core/trace/call_text.h"

struct replay_options replay_options_for(const struct report *report)
{
    const struct fault *fault = &report->fault;
    bool is_one_context = fault->place == PLACE_KERNEL || fault->place == PLACE_COMPILER ||
                          fault_is_failed_call(fault);
    return (struct replay_options){
        .trusted = report->trusted,
        .stack_limit = report->host.stack_limit,
        .guard_buffers = fault->place == PLACE_HEAP,
        .focus = is_one_context && !fault->earliest_call_number ? fault->call_number : 0,
        .expects_hang = fault->kind == FAULT_HANG,
    };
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
        if ((finding->kind == FINDING_FATAL) == is_fatal)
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

struct run_ending replay_observe(const struct fault *expected, const struct trace *trace,
                                 const struct replay_result *result)
{
    struct run_ending run = {
        .fault = result->ending == ENDING_FAULT ? &result->fault : NULL,
        .is_overrun = replay_overrun(result) != NULL,
    };

    size_t index = trace_call_index(trace, expected->call_number);
    if (fault_is_failed_call(expected) && trace_call(trace, expected->call_number) &&
        index < result->calls.count && result->calls.items[index].ended)
        run.status = result->calls.items[index].status;
    return run;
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
    if (run.status) {
        g_autofree char *status = status_text(run.status);
        return (struct outcome_detail){
            matches ? OUTCOME_REPRODUCED : OUTCOME_REJECTED,
            g_strdup_printf("%s returned %s", fault->call ?: "the call", status)};
    }
    if (matches && replay_guard_hit(result))
        return (struct outcome_detail){OUTCOME_REPRODUCED,
                                       g_strdup_printf("%s, at a guard page", result->detail)};
    if (matches)
        return with_detail(OUTCOME_REPRODUCED, result->detail);

    const struct checker_finding *finding = first_finding(result, false);
    if (finding)
        return flag(prefer_write(result, finding));
    if (first_finding(result, true))
        return with_detail(OUTCOME_UNSUPPORTED, "the checker cannot run this kernel");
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
