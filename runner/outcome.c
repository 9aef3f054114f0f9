#include "runner/outcome.h"

#include <signal.h>

#include "core/report/locate.h"
#include "core/report/signature.h"
#include "core/trace/call_text.h"

struct replay_options replay_options_for(const struct report *report)
{
    const struct fault *fault = &report->fault;
    bool is_one_context = fault->place == PLACE_KERNEL || fault->place == PLACE_COMPILER ||
                          fault->place == PLACE_REJECTED_CALL;
    return (struct replay_options){
        .trusted = report->trusted,
        .stack_limit = report->host.stack_limit,
        .guard_buffers = fault->place == PLACE_HEAP,
        .focus = is_one_context && !fault->earliest_call_number ? fault->call_number : 0,
        .expects_hang = fault->kind == FAULT_HANG,
    };
}

bool fault_may_be_overrun(const struct fault *fault)
{
    return fault->place == PLACE_HEAP || is_heap_message(fault->message);
}

static bool agree(const char *a, const char *b)
{
    return !a || !b || strcmp(a, b) == 0;
}

static bool is_bad_access(const struct fault *fault)
{
    return fault->kind == FAULT_DEVICE || fault->signal == SIGSEGV || fault->signal == SIGBUS;
}

bool fault_may_be_stray_access(const struct fault *fault)
{
    return fault->place == PLACE_KERNEL && is_bad_access(fault) &&
           fault->access != ACCESS_STACK_OVERFLOW;
}

/* Only a window of launches may be known on either side, and then its last kernel is a guess. */
static bool kernels_agree(const struct fault *expected, const struct fault *seen)
{
    if (agree(expected->kernel, seen->kernel))
        return true;
    return expected->kind == FAULT_DEVICE && expected->earliest_call_number &&
           seen->call_number >= expected->earliest_call_number &&
           seen->call_number <= expected->call_number;
}

static bool messages_agree(const struct fault *expected, const struct fault *seen)
{
    g_autofree char *first = expected->message ? message_essence(expected->message) : NULL;
    g_autofree char *second = seen->message ? message_essence(seen->message) : NULL;
    return agree(first, second);
}

/* A driver may do a call's work on the calling thread or on its own. */
static bool places_agree(const struct fault *expected, const struct fault *seen)
{
    if (expected->place == PLACE_UNKNOWN || seen->place == PLACE_UNKNOWN)
        return expected->place != PLACE_APPLICATION;
    if (expected->place == seen->place)
        return expected->place != PLACE_CALL || agree(expected->call, seen->call);

    bool one_is_driver = expected->place == PLACE_DRIVER || seen->place == PLACE_DRIVER;
    return one_is_driver && (expected->place == PLACE_CALL || seen->place == PLACE_CALL);
}

bool fault_matches(const struct fault *expected, const struct fault *seen)
{
    if (expected->kind == FAULT_HANG || seen->kind == FAULT_HANG)
        return expected->kind == seen->kind;

    /* Exit pulls the driver's data from under its threads, which then fail in any way. */
    if (expected->during_exit && seen->during_exit)
        return expected->place != PLACE_APPLICATION;

    bool same_ending =
        expected->signal == seen->signal || (is_bad_access(expected) && is_bad_access(seen));
    if (!same_ending || !places_agree(expected, seen))
        return false;

    if (expected->place == PLACE_KERNEL)
        return kernels_agree(expected, seen);
    return expected->place != PLACE_COMPILER || messages_agree(expected, seen);
}

/* ---- Judging */

struct verdict {
    enum outcome outcome;
    char *detail;
};

static struct verdict verdict(enum outcome outcome, const char *detail)
{
    return (struct verdict){outcome, g_strdup(detail)};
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

static struct verdict flag(const struct checker_finding *finding)
{
    GString *text = g_string_new(NULL);
    const char *address = strstr(finding->text, " at ");
    g_string_append_len(text, finding->text, address ? address - finding->text : -1);
    if (finding->kernel)
        g_string_append_printf(text, " in %s", finding->kernel);
    if (finding->place)
        g_string_append_printf(text, ", %s", finding->place);
    return (struct verdict){OUTCOME_FLAGGED, g_string_free(text, FALSE)};
}

/* How the call went after whose failure the application gave up; NULL where it did not end. */
static const struct call_result *rejected_call(const struct fault *fault, const struct trace *trace,
                                               const struct replay_result *result)
{
    size_t index = trace_call_index(trace, fault->call_number);
    if (fault->place != PLACE_REJECTED_CALL || !trace_call(trace, fault->call_number) ||
        index >= result->calls.count || !result->calls.items[index].ended)
        return NULL;
    return &result->calls.items[index];
}

static struct verdict judge_rejection(const struct fault *fault, int status)
{
    g_autofree char *text = status_text(status);
    return (struct verdict){
        status == fault->status ? OUTCOME_REPRODUCED : OUTCOME_REJECTED,
        g_strdup_printf("%s returned %s", fault->call ?: "the call", text),
    };
}

static struct verdict judge(const struct report *report, const struct trace *trace,
                            const struct replay_result *result)
{
    static const enum outcome by_ending[] = {
        [ENDING_FAULT] = OUTCOME_DIFFERENT,           [ENDING_REJECTED] = OUTCOME_REJECTED,
        [ENDING_BUILD_FAILED] = OUTCOME_BUILD_FAILED, [ENDING_UNSUPPORTED] = OUTCOME_UNSUPPORTED,
        [ENDING_TIMED_OUT] = OUTCOME_ERROR,           [ENDING_CANCELLED] = OUTCOME_ERROR,
    };

    const struct fault *fault = &report->fault;
    const struct call_result *rejected = rejected_call(fault, trace, result);
    if (rejected && rejected->status != 0)
        return judge_rejection(fault, rejected->status);

    bool matches = result->ending == ENDING_FAULT && fault_matches(fault, &result->fault);
    if ((fault_may_be_overrun(fault) && replay_overrun(result)) ||
        (matches && replay_guard_hit(result)))
        return (struct verdict){OUTCOME_REPRODUCED,
                                g_strdup_printf("%s, at a guard page", result->detail)};
    if (matches)
        return verdict(OUTCOME_REPRODUCED, result->detail);

    const struct checker_finding *finding = first_finding(result, false);
    if (finding)
        return flag(prefer_write(result, finding));
    if (first_finding(result, true))
        return verdict(OUTCOME_UNSUPPORTED, "the checker cannot run this kernel");
    if (result->ending == ENDING_FINISHED)
        return verdict(OUTCOME_PASSED, NULL);
    return verdict(by_ending[result->ending], result->detail);
}

/* Whatever else went wrong may follow from the calls that were left out. */
static void allow_for_left_out(struct verdict *found, const struct trace *trace,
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
    struct verdict found = judge(report, trace, result);
    allow_for_left_out(&found, trace, result);
    if (detail)
        *detail = found.detail;
    else
        g_free(found.detail);
    return found.outcome;
}
