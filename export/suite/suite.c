#include "export/suite/suite.h"

#include <inttypes.h>

#include "core/base/plain_text.h"
#include "core/report/signature.h"
#include "core/trace/api_model.h"
#include "export/program/runnable.h"
#include "export/text/quoting.h"

__asm__(".pushsection .rodata\n"
        "suite_script:\n"
        ".incbin \"export/suite/run\"\n"
        ".byte 0\n"
        ".popsection\n");
extern const char suite_script[] __attribute__((visibility("hidden")));

enum {
    LONGEST_NAME = 60,
    LONGEST_FACT = 600,
    RUNS_IF_FLAKY = 10,
};

struct test {
    char *folder;
    GString *facts;
    struct privacy *privacy; /* or NULL */
};

static void test_clear(struct test *test)
{
    g_free(test->folder);
    g_string_free(test->facts, TRUE);
    g_clear_pointer(&test->privacy, privacy_free);
}

static struct tar_member *add_file(struct suite *suite, const char *folder, const char *name,
                                   GBytes *contents)
{
    return tar_add(&suite->files, g_strconcat(suite->prefix, folder, name, NULL), contents);
}

static struct tar_member *add_text(struct suite *suite, const char *folder, const char *name,
                                   const char *text)
{
    return add_file(suite, folder, name, g_bytes_new(text, strlen(text)));
}

struct suite suite_new(const char *prefix)
{
    struct suite suite = {.prefix = prefix};
    add_text(&suite, "", "run", suite_script)->is_program = true;
    return suite;
}

void suite_clear(struct suite *suite)
{
    tar_members_clear(&suite->files);
    string_list_clear(&suite->skipped);
}

/* ---- A test's name and facts */

/* Nothing but ASCII's letters, digits and _ comes from the title. */
static char *folder_for(const char *bucket, const char *title)
{
    GString *name = g_string_new(bucket);
    g_string_append_c(name, '-');
    for (; *title && name->len < LONGEST_NAME; title++) {
        if (g_ascii_isalnum(*title) || *title == '_')
            g_string_append_c(name, g_ascii_tolower(*title));
        else if (name->str[name->len - 1] != '-')
            g_string_append_c(name, '-');
    }

    g_string_truncate(name, name->len - (name->str[name->len - 1] == '-'));
    g_string_prepend(name, "tests/");
    return g_string_free(g_string_append_c(name, '/'), FALSE);
}

static void add_fact(struct test *test, const char *key, const char *value)
{
    if (!value)
        return;

    g_autofree char *hidden = test->privacy ? privacy_hide(test->privacy, value) : g_strdup(value);
    g_autofree char *line = plain_line(hidden);
    g_autofree char *short_enough = shorten(line, LONGEST_FACT);
    g_string_append_printf(test->facts, "%s: %s\n", key, short_enough);
}

static struct test test_of(const char *bucket, const struct report *report)
{
    struct test test = {.facts = g_string_new(NULL), .privacy = privacy_new(report)};
    SCOPED(signature) signature = report_signature(report);
    g_autofree char *title = privacy_hide(test.privacy, signature.title);
    test.folder = folder_for(bucket, title);
    add_fact(&test, "title", title);
    return test;
}

static void skip(struct suite *suite, const char *bucket, struct test *test, const char *reason)
{
    add_fact(test, "skip", reason);
    add_text(suite, test->folder, "test.txt", test->facts->str);
    string_list_add(&suite->skipped, "%s is skipped: %s", bucket, reason);
}

void suite_add_skipped(struct suite *suite, const char *bucket, const char *reason)
{
    SCOPED(test) test = {.folder = folder_for(bucket, ""), .facts = g_string_new(NULL)};
    skip(suite, bucket, &test, reason);
}

/* ---- Whether it could fail */

static bool needs_checker(const struct runnable *runnable)
{
    return runnable->fault->kind == FAULT_VIOLATION && !runnable_meets_guard(runnable);
}

static bool was_ever_reproduced(const struct findings *findings)
{
    FOR_EACH (row, findings->replays.rows) {
        if (row->outcome == OUTCOME_REPRODUCED)
            return true;
    }
    return findings->reproducer != NULL;
}

/* A program that passes its check may have met a driver that is mended, so that alone is no reason.
 */
static const char *reason_to_skip(const struct runnable *runnable)
{
    const struct fault *fault = &runnable->report->fault;
    if (fault->kind == FAULT_REQUESTED)
        return "no reproducer: the report was asked for, and has no fault";
    if (fault->place == PLACE_APPLICATION)
        return "no reproducer: the fault lies in the application's own code";

    bool is_misuse = fault->violation.kind == VIOLATION_MISUSE;
    if (needs_checker(runnable) && (is_misuse || runnable_api(runnable)->without_device))
        return "only `crashtool check` can see its fault";

    const struct replay *check = runnable->check;
    if (check && check->outcome == OUTCOME_PASSED && !was_ever_reproduced(runnable->findings))
        return "no reproducer: neither its program nor a replay has shown the fault";
    return NULL;
}

/* ---- A test that runs */

static void add_api(struct suite *suite, struct test *test, enum api_id api)
{
    g_autofree char *name = g_ascii_strdown(api_models[api]->name, -1);
    g_string_append_printf(test->facts, "api: %s\n", name);
    if (suite->has_api[api])
        return;
    suite->has_api[api] = true;

    g_autofree char *folder = g_strdup_printf("devices/%s/", name);
    g_autofree char *facts = g_strdup_printf("build: cc devices.c -o devices -l%s\n",
                                             api_exports[api]->device_lister_library);
    add_text(suite, folder, "devices.c", api_exports[api]->device_lister);
    add_text(suite, folder, "test.txt", facts);
    if (api_exports[api]->source_replacer)
        add_text(suite, folder, "own_source.c", api_exports[api]->source_replacer);
}

/* A driver that crashed in an invalid call is mended once it returns an error from that call. */
static bool may_refuse_call(const struct runnable *runnable)
{
    const struct fault *fault = runnable->fault;
    return fault->kind == FAULT_SIGNAL && fault->place == PLACE_CALL &&
           !fault_is_failed_call(fault) && is_plain_name(fault->call) &&
           runnable->findings->diagnosis.blame == BLAME_APPLICATION;
}

static void add_way_to_run(struct test *test, const struct runnable *runnable)
{
    const struct replay *check = runnable->check;
    bool is_flaky = runnable_may_be_flaky(runnable) ||
                    (runnable_is_reproducer(runnable) && check->hits < check->runs);
    g_autofree char *build = runnable_build_command(runnable);
    g_string_append_printf(test->facts, "build: %s\nruns: %d\n", build,
                           is_flaky ? RUNS_IF_FLAKY : 1);

    uint64_t stack_limit = runnable_stack_limit(runnable);
    if (stack_limit)
        g_string_append_printf(test->facts, "stack-bytes: %" PRIu64 "\n", stack_limit);
    if (needs_checker(runnable))
        g_string_append_printf(test->facts, "checker: %s\n",
                               runnable_api(runnable)->checker_command);
    if (may_refuse_call(runnable))
        add_fact(test, "may-refuse", runnable->fault->call);
}

static bool builds_from_source(const struct trace *trace)
{
    FOR_EACH (call, trace->calls) {
        if (g_strcmp0(call_api(*call)->name, api_exports[trace_api(trace)]->replaced_call) == 0)
            return true;
    }
    return false;
}

/* A reproducer's kernel may have lost parameters, so the application's own would not fit its calls.
 */
static void add_kernel(struct test *test, const struct runnable *runnable)
{
    const char *kernel = runnable->report->fault.kernel;
    if (!is_plain_name(kernel))
        return;

    g_string_append_printf(test->facts, "kernel: %s\n", kernel);
    if (!runnable->findings->reproducer && builds_from_source(runnable->trace))
        g_string_append_printf(test->facts, "wrap: %s\n", runnable_api(runnable)->replaced_call);
}

static void add_test(struct suite *suite, struct test *test, const struct runnable *runnable)
{
    const struct diagnosis *diagnosis = &runnable->findings->diagnosis;
    g_autofree char *expectation = runnable_expectation(runnable);
    add_fact(test, "cause", diagnosis->cause);
    add_fact(test, "blame", diagnosis->cause ? blame_names[diagnosis->blame] : NULL);
    add_fact(test, "bug", expectation);
    if (!runnable_is_reproducer(runnable))
        add_fact(test, "doubt", "this program had not been seen to fail when it was exported");
    add_api(suite, test, trace_api(runnable->trace));
    add_way_to_run(test, runnable);
    add_kernel(test, runnable);

    g_autofree char *program = runnable_file(runnable);
    add_text(suite, test->folder, "test.txt", test->facts->str);
    add_text(suite, test->folder, runnable_file_name(runnable), program);
    FOR_EACH_SIDE_FILE (file, runnable->text.beside)
        add_file(suite, test->folder, file->name, g_bytes_ref(file->contents));
    suite->tests++;
}

void suite_add(struct suite *suite, const char *bucket, const struct report *report,
               const struct findings *findings)
{
    SCOPED(test) test = test_of(bucket, report);
    if (report->trace->calls.count == 0) {
        skip(suite, bucket, &test, "no reproducer: its report holds no calls");
        return;
    }

    SCOPED(runnable) runnable = {0};
    AUTO(error) refusal = runnable_new(report, findings, "c", &runnable);
    const char *reason = refusal ? refusal->message : reason_to_skip(&runnable);
    if (reason)
        skip(suite, bucket, &test, reason);
    else
        add_test(suite, &test, &runnable);
}
