#include "export/program/runnable.h"

#include <inttypes.h>

#include "core/report/signature.h"
#include "core/trace/call_text.h"
#include "export/c/language.h"
#include "export/python/language.h"
#include "export/text/quoting.h"

enum {
    COMMENT_WIDTH = 77,
    LABEL_WIDTH = 9,
    LONGEST_REMARK = 600, /* in characters */
};

static const struct language *find_language(const char *format)
{
    static const struct language *const languages[] = {&c_language, &python_language};
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        if (strcmp(languages[i]->name, format) == 0)
            return languages[i];
    }
    g_assert_not_reached();
}

static const char *api_name(const struct runnable *runnable)
{
    return api_models[trace_api(runnable->trace)]->name;
}

static const struct replay *find_check(const struct findings *findings, const char *digest)
{
    FOR_EACH (check, findings->checks.rows) {
        if (g_strcmp0(check->digest, digest) == 0)
            return &check->result;
    }
    return NULL;
}

struct error *runnable_new(const struct report *report, const struct findings *findings,
                           const char *format, struct runnable *runnable)
{
    struct runnable made = {
        .report = report,
        .findings = findings,
        .language = find_language(format),
        .is_python = strcmp(format, "python") == 0,
        .trace = findings->reproducer ? findings->reproducer : report->trace,
        .fault = &report->fault,
    };
    if (made.trace->calls.count == 0)
        return error_new(ERROR_INVALID,
                         "report %s holds no %s calls to make a program of; use --format mail",
                         report->id, api_name(&made));

    /* An overrun or a rejected call has no fault of its own in a replay. */
    enum fault_place place = report->fault.place;
    if (findings->reproducer && findings->reduction.fault.place != PLACE_UNKNOWN &&
        place != PLACE_HEAP && !fault_is_failed_call(&report->fault))
        made.fault = &findings->reduction.fault;

    AUTO(privacy) privacy = privacy_new(report);
    TRY(listing_write(made.language, made.trace, made.fault, privacy, &made.text));

    /* The code names the data by its digest, so this stands for both. */
    made.digest = digest_of(made.text.code, strlen(made.text.code));
    made.check = find_check(findings, made.digest.hex);
    *runnable = made;
    return NULL;
}

void runnable_clear(struct runnable *runnable)
{
    program_text_clear(&runnable->text);
}

bool runnable_is_reproducer(const struct runnable *runnable)
{
    return runnable->check && runnable->check->outcome == OUTCOME_REPRODUCED;
}

bool runnable_may_be_flaky(const struct runnable *runnable)
{
    const struct replay *confirmation = &runnable->findings->reduction.confirmation;
    return confirmation->hits < confirmation->runs || runnable->text.has_threads ||
           runnable->fault->during_exit;
}

uint64_t runnable_stack_limit(const struct runnable *runnable)
{
    uint64_t limit = runnable->report->host.stack_limit;
    return runnable->fault->access == ACCESS_STACK_OVERFLOW && limit < INT64_MAX ? limit : 0;
}

bool runnable_meets_guard(const struct runnable *runnable)
{
    const struct violation *violation = &runnable->fault->violation;
    return violation_meets_guard(violation) && violation->offset >= 0 &&
           !runnable_api(runnable)->without_device;
}

const char *runnable_file_name(const struct runnable *runnable)
{
    return runnable->is_python ? "repro.py" : runnable_api(runnable)->c_file(runnable->trace);
}

/* ---- In words */

static char *violation_expectation(const struct runnable *runnable)
{
    const struct fault *fault = runnable->fault;
    const char *command = runnable->language->command;
    if (fault->violation.kind == VIOLATION_MISUSE)
        return g_strdup_printf("`crashtool check -- %s` finds the misuse in %s", command,
                               fault->call ?: "a call");

    bool faults = runnable_meets_guard(runnable);
    return g_strdup_printf("`%s %s` reports the %s in kernel %s%s",
                           runnable_api(runnable)->checker_command, command, fault_name(fault),
                           fault->kernel ?: "?",
                           faults ? "; a driver for a CPU ends in SIGSEGV at a guard page" : "");
}

char *runnable_expectation(const struct runnable *runnable)
{
    const struct fault *fault = runnable->fault;
    if (fault->kind == FAULT_VIOLATION)
        return violation_expectation(runnable);

    g_autofree char *status = status_text(fault->status);
    g_autofree char *error = g_strdup_printf("%s from the device", status);
    const char *name = fault->kind == FAULT_HANG     ? "A hang"
                       : fault->kind != FAULT_DEVICE ? fault_name(fault)
                       : fault->status               ? error
                                                     : "An error from the device";
    g_autofree char *call =
        fault->call ? g_strdup(fault->call) : g_strdup_printf("a call of %s", api_name(runnable));
    g_autofree char *kernel =
        fault->kernel ? g_strconcat("kernel ", fault->kernel, NULL) : g_strdup("a kernel");

    if (fault_is_failed_call(fault))
        return g_strdup_printf("SIGABRT after %s returns %s", call, status);
    if (fault->kind == FAULT_REQUESTED)
        return g_strdup("No fault, as the report was asked for");

    if (fault->kind == FAULT_MISMATCH) {
        g_autofree char *wrong = mismatch_text(&fault->mismatch);
        return g_strdup_printf("Exit status 1, as %s", wrong);
    }

    switch (fault->place) {
    case PLACE_KERNEL:
        return g_strdup_printf("%s while %s runs", name, kernel);
    case PLACE_COMPILER:
        return g_strdup_printf("%s while the driver compiles %s", name, kernel);
    case PLACE_CALL:
        return g_strdup_printf("%s inside %s", name, call);
    case PLACE_DRIVER:
        return g_strdup_printf("%s on a thread of the driver", name);
    case PLACE_HEAP:
        return g_strdup("SIGSEGV at a guard page, where the application's heap was damaged");
    case PLACE_APPLICATION:
        return g_strdup_printf("No fault, as the application's lies outside %s",
                               api_name(runnable));
    default:
        return g_strdup(name);
    }
}

char *runnable_verdict(const struct runnable *runnable)
{
    const struct replay *check = runnable->check;
    if (!check)
        return g_strdup("This program has not been built or run.");

    const char *detail = check->detail ? check->detail : outcome_names[check->outcome];
    if (check->outcome == OUTCOME_ERROR)
        return g_strdup_printf("This program could not be checked: %s.", detail);

    g_autofree char *driver =
        g_strjoin(" ", check->driver ? check->driver : "an unknown driver", check->version, NULL);
    if (check->outcome != OUTCOME_REPRODUCED)
        return g_strdup_printf("This program was tried on %s and did not show the fault: %s.",
                               driver, detail);

    return g_strdup_printf("This %s was %s on %s. It %s that way in %d of %d runs%s%s.",
                           runnable->findings->reproducer ? "reproducer" : "program",
                           runnable->is_python ? "run" : "compiled and run", driver,
                           runnable->fault->kind == FAULT_MISMATCH ? "failed" : "faulted",
                           check->hits, check->runs, check->detail ? ", " : "",
                           check->detail ? check->detail : "");
}

char *runnable_build_command(const struct runnable *runnable)
{
    g_autofree char *command = runnable_api(runnable)->build_command(runnable->trace);
    return g_strdup_printf("%s%s%s", command, runnable->text.has_threads ? " -pthread" : "",
                           runnable->text.needs_libm ? " -lm" : "");
}

/* ---- The head comment */

struct comment {
    GString *text;
    const char *margin;
    const struct privacy *privacy;
};

static void add_remark(struct comment *comment, const char *label, const char *text)
{
    g_autofree char *hidden = privacy_hide(comment->privacy, text);
    g_autofree char *quoted = quote_comment(hidden);
    g_autofree char *short_enough = shorten(quoted, LONGEST_REMARK);

    int indent = *label ? LABEL_WIDTH : 0;
    SCOPED(string_list) lines = wrap_prose(short_enough, COMMENT_WIDTH - indent);
    FOR_EACH (line, lines)
        g_string_append_printf(comment->text, "%s %-*s%s\n", comment->margin, indent,
                               line == lines.items ? label : "", *line);
}

static void add_needs(struct comment *comment, const struct runnable *runnable)
{
    FOR_EACH_SIDE_FILE (file, runnable->text.beside) {
        g_autofree char *text = g_strdup_printf("%s, which goes beside this file", file->name);
        add_remark(comment, "Needs:", text);
    }

    uint64_t limit = runnable_stack_limit(runnable);
    if (limit > 0) {
        g_autofree char *stack = g_strdup_printf("ulimit -s %" PRIu64, limit / 1024);
        add_remark(comment, "Needs:", stack);
    }
}

static void add_ways_to_run(struct comment *comment, const struct runnable *runnable)
{
    const struct api_export *api = runnable_api(runnable);
    const char *command = runnable->language->command;
    g_autofree char *run = g_strdup_printf("%s %s, numbered as by %s", command,
                                           api->has_platforms ? "[PLATFORM [DEVICE]]" : "[DEVICE]",
                                           api->device_numbers);
    add_remark(comment, "Run:", run);
    if (!api->without_device || runnable->text.beside.of[SIDE_MODULE].name)
        return;

    g_autofree char *other = g_strdup_printf("%s %s", api->without_device, command);
    add_remark(comment, "No GPU:", other);
}

static void add_head(struct comment *comment, const struct runnable *runnable)
{
    SCOPED(signature) signature = report_signature(runnable->report);
    g_autofree char *driver = driver_label(&runnable->report->device);
    g_autofree char *title = g_strdup_printf("%s, on %s", signature.title, driver);
    add_remark(comment, "", title);
    g_string_append_printf(comment->text, "%s\n", comment->margin);

    if (runnable->findings->diagnosis.cause)
        add_remark(comment, "Cause:", runnable->findings->diagnosis.cause);

    g_autofree char *build = runnable_build_command(runnable);
    if (!runnable->is_python)
        add_remark(comment, "Build:", build);

    add_ways_to_run(comment, runnable);
    add_needs(comment, runnable);

    g_autofree char *expectation = runnable_expectation(runnable);
    g_autofree char *verdict = runnable_verdict(runnable);
    add_remark(comment, "Expect:", expectation);
    add_remark(comment, "Result:", verdict);
}

char *runnable_file(const struct runnable *runnable)
{
    AUTO(privacy) privacy = privacy_new(runnable->report);
    struct comment comment = {
        .text = g_string_new(runnable->language->comment[0]),
        .margin = runnable->language->comment[1],
        .privacy = privacy,
    };

    add_head(&comment, runnable);
    g_string_append(comment.text, runnable->language->comment[2]);
    g_string_append(comment.text, runnable->text.code);
    return g_string_free(comment.text, FALSE);
}
