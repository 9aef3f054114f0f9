#include "export/prose/account.h"

#include <inttypes.h>

#include "core/report/driver_changes.h"
#include "core/report/fault_text.h"
#include "core/report/frames.h"
#include "core/report/gaps.h"
#include "core/report/signature.h"
#include "export/program/runnable.h"
#include "export/prose/trace_account.h"
#include "source/text/arguments.h"

enum {
    MOST_OTHER_THREADS = 2,
    LONGEST_DRIVER = 48,   /* in bytes, in the title */
    ROOM_FOR_FACTS = 6000, /* in bytes, beside a program */
};

static void set_title(struct document *document, const struct report *report)
{
    SCOPED(signature) signature = report_signature(report);
    g_autofree char *driver = driver_name(&report->device) ? driver_label(&report->device) : NULL;
    g_autofree char *title =
        driver ? g_strdup_printf("[%.*s] %s", LONGEST_DRIVER, driver, signature.title)
               : g_strdup(signature.title);
    document_set_title(document, title);
}

/* ---- Facts */

static void add_facts(struct document *document, const char *label,
                      const struct string_list *values)
{
    FOR_EACH (value, *values)
        document_add_fact(document, label, *value);
}

static void add_fault(struct document *document, const struct report *report,
                      const struct diagnosis *diagnosis)
{
    const struct fault *fault = &report->fault;
    g_autofree char *seen = fault_text(fault);
    g_autofree char *place = fault_place_text(fault, report->device.api);
    g_autofree char *summary = g_strdup_printf("%s. %s", seen, place);
    SCOPED(string_list) nulls = report_null_arguments(report);

    const struct call *call = diagnosed_call(report, diagnosis);
    AUTO(model) model = model_new(report->trace);
    AUTO(source_reader) reader = source_reader_new(model);
    g_autofree char *made = call && !call_has(call, EFFECT_LAUNCH)
                                ? typed_call_text(reader, report->trace, call)
                                : NULL;
    g_autofree char *site = site_text(trace_site(report->trace, call));

    document_begin(document, BLOCK_FACTS, "the facts of the fault");
    document_add_fact(document, "Cause", diagnosis->cause);
    document_add_fact(document, "Blame", diagnosis->cause ? blame_names[diagnosis->blame] : NULL);
    document_add_fact(document, "Fault", summary);
    add_facts(document, "Null", &nulls);
    document_add_fact(document, "Call", made ? NULL : fault->call);
    document_add_fact(document, "Made in", site);

    document_begin(document, BLOCK_LINES, "the call and the message");
    if (made)
        document_add(document, "%s", made);
    if (fault->message)
        document_add(document, "%s", fault->message);
}

/* Those of the three that are known. */
static void add_joined_fact(struct document *document, const char *label, const char *first,
                            const char *second, const char *third)
{
    const char *parts[] = {first, second, third};
    g_autoptr(GString) value = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i])
            g_string_append_printf(value, "%s%s", value->len ? ", " : "", parts[i]);
    }
    document_add_fact(document, label, value->str);
}

static void add_versions(struct document *document, const struct report *report)
{
    const struct device_info *device = &report->device;
    const struct host *host = &report->host;

    document_begin(document, BLOCK_FACTS, "the versions");
    add_joined_fact(document, "Platform", device->platform, device->platform_version, NULL);
    add_joined_fact(document, "Device", device->name, device->version, NULL);
    document_add_fact(document, "Driver", device->driver_version);
    add_joined_fact(document, "System", host->system, host->kernel, host->processor);
    add_joined_fact(document, "Program", report->application.name, report->application.version,
                    NULL);
    document_add_fact(document, "Test", report_annotation(report, ANNOTATION_TEST));
    document_add_fact(document, "Job", report_annotation(report, ANNOTATION_JOB));
    document_add_fact(document, "Rank", report_annotation(report, ANNOTATION_RANK));
    document_add_fact(document, "Reason", report_annotation(report, ANNOTATION_REASON));
    FOR_EACH (setting, report->trace->environment) {
        g_autofree char *text = g_strdup_printf("%s=%s", setting->name, setting->value);
        document_add_fact(document, "Setting", text);
    }
}

/* ---- Findings */

static void add_evidence(struct document *document, const struct diagnosis *diagnosis)
{
    if (diagnosis->evidence.count + diagnosis->experiments.count == 0)
        return;

    document_heading(document, "Evidence");
    document_begin(document, BLOCK_LIST, "the evidence");
    document_add_all(document, &diagnosis->evidence);

    if (diagnosis->experiments.count > 0) {
        document_begin(document, BLOCK_TABLE, "the experiments")->columns = 2;
        document_add(document, "Experiment");
        document_add(document, "Outcome");
    }
    FOR_EACH (experiment, diagnosis->experiments) {
        document_add(document, "%s", experiment->change ? experiment->change : "");
        document_add(document, "%s", outcome_names[experiment->outcome]);
    }
}

static void add_devices(struct document *document, const struct report *report,
                        const struct findings *findings)
{
    const struct replay_table *replays = &findings->replays;
    static const char *const headings[] = {"Device", "Driver", "Outcome", "Hits", "Detail"};
    if (replays->rows.count == 0)
        return;

    document_heading(document, "Devices");
    document_begin(document, BLOCK_TABLE, "the device table")->columns = G_N_ELEMENTS(headings);
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        document_add(document, "%s", headings[i]);

    FOR_EACH (row, replays->rows) {
        document_add(document, "%.24s", row->device ? row->device : "");
        document_add(document, "%.24s %.16s", row->driver ? row->driver : "-",
                     row->version ? row->version : "");
        document_add(document, "%s", replay_outcome_text(row));
        document_add(document, "%d/%d", row->hits, row->runs);
        document_add(document, "%s", row->detail ? row->detail : "");
    }

    g_autofree char *versions = replay_table_version_summary(replays);
    if (versions)
        document_prose(document, "It %s.", versions);

    g_autofree char *changes = driver_changes_text(report, findings);
    if (changes)
        document_prose(document, "%s", changes);
}

/* ---- Backtraces */

static void add_stack(struct document *document, const struct stack *stack)
{
    SCOPED(string_list) lines = stack_lines(stack, true);
    document_begin(document, BLOCK_LINES, "a backtrace");
    document_add_all(document, &lines);
}

static void add_backtraces(struct document *document, const struct report *report)
{
    const struct stack *faulting = report_stack(report);
    if (faulting->frames.count + faulting->python_frames.count == 0)
        return;

    document_heading(document, "Backtrace");
    add_stack(document, faulting);

    /* A driver's thread says nothing of where the application was. */
    int shown = stack_user_frame(faulting) ? MOST_OTHER_THREADS : 0;
    FOR_EACH (thread, report->threads) {
        if (thread != faulting && stack_user_frame(thread) && shown++ < MOST_OTHER_THREADS) {
            document_prose(document, "Meanwhile a thread of the application was here:");
            add_stack(document, thread);
        }
    }
}

/* ---- The program */

static void add_origin(struct document *document, const struct runnable *runnable)
{
    const struct reduction *reduction = &runnable->findings->reduction;
    if (!runnable->findings->reproducer) {
        document_prose(document,
                       "No reproducer has been cut from this report yet (`crashtool minimize` does "
                       "that), so the program makes all %" PRIu64 " recorded calls.",
                       trace_count_calls(runnable->trace));
        return;
    }

    document_prose(document,
                   "The application's %" PRIu64 " calls and %" PRIu64
                   " tokens of kernel source were cut down to %" PRIu64 " calls and %" PRIu64
                   " tokens.",
                   reduction->calls_before, reduction->tokens_before, reduction->calls_after,
                   reduction->tokens_after);
}

static void add_instructions(struct document *document, const struct runnable *runnable)
{
    g_autofree char *build = runnable_build_command(runnable);
    g_autofree char *expectation = runnable_expectation(runnable);
    g_autofree char *verdict = runnable_verdict(runnable);

    document_prose(document, "Save the file below as %s, then build and run it. %s",
                   runnable_file_name(runnable), runnable_api(runnable)->running_advice);
    document_begin(document, BLOCK_LINES, NULL);
    document_add(document, "%s && ./repro", build);
    document_prose(document, "What to expect: %s. %s", expectation, verdict);
}

/* Says why the program is not given, unless it is. */
static bool offers_program(struct document *document, const struct runnable *runnable,
                           const char *file, size_t room)
{
    size_t size = strlen(file) + side_files_size(&runnable->text.beside);
    if (size == strlen(file) && size + ROOM_FOR_FACTS <= room)
        return true;

    g_autofree char *verdict = runnable_verdict(runnable);
    if (runnable->text.beside.of[SIDE_MODULE].name) {
        document_prose(document,
                       "%s It is left out, as its kernel is a binary; "
                       "`crashtool export %s --format c` writes both.",
                       verdict, runnable->report->id);
        return false;
    }

    document_prose(document,
                   "%s It is left out, as its %zu KB are too much to send here; "
                   "`crashtool export %s --format c` writes it.",
                   verdict, size / 1000, runnable->report->id);
    return false;
}

static void add_lack_of_program(struct document *document, const struct report *report,
                                const char *reason)
{
    document_heading(document, "No reproducer");
    document_prose(document, "There is no reproducer: %s.", reason);
    account_for_last_calls(document, report);
}

static const char *program_heading(const struct runnable *runnable)
{
    if (!runnable_is_reproducer(runnable))
        return "No confirmed reproducer";
    return runnable->findings->reproducer ? "Reproducer" : "The recorded calls as a program";
}

static void add_program(struct document *document, const struct report *report,
                        const struct findings *findings, size_t room)
{
    if (report->fault.place == PLACE_APPLICATION) {
        const char *api = api_models[report->device.api]->name;
        g_autofree char *reason =
            g_strdup_printf("the crash lies outside %s, so no %s calls can show it", api, api);
        add_lack_of_program(document, report, reason);
        return;
    }

    SCOPED(runnable) runnable = {0};
    AUTO(error) obstacle = runnable_new(report, findings, "c", &runnable);
    if (obstacle) {
        bool has_calls = report->trace->calls.count > 0;
        add_lack_of_program(document, report,
                            has_calls ? obstacle->message : "the report holds no calls");
        return;
    }

    g_autofree char *file = runnable_file(&runnable);
    document_heading(document, program_heading(&runnable));
    add_origin(document, &runnable);

    if (offers_program(document, &runnable, file, room)) {
        add_instructions(document, &runnable);
        document_program(document, file);
    } else {
        account_for_source(document, runnable.trace, runnable.fault);
        account_for_last_calls(document, report);
    }
}

/* ---- The two kinds of account */

static void add_requests(struct document *document, const struct report *report)
{
    SCOPED(string_list) requests = report_requests(report);
    document_heading(document, "What is missing");
    document_prose(document, "There is no reproducer yet. To find the cause, we need more:");
    document_begin(document, BLOCK_LIST, NULL);
    document_add_all(document, &requests);

    document_prose(document, "One command captures all of that. Run your program like this:");
    document_begin(document, BLOCK_LINES, NULL);
    document_add(document, "crashtool run -- PROGRAM [ARGUMENT...]");
    document_prose(document,
                   "After the crash, `crashtool triage last` finds the cause and a reproducer, and "
                   "`crashtool export last --format mail` writes the mail to send back. It holds "
                   "kernel source and data, so read it first.");
}

static void write_reply(struct document *document, const struct report *report,
                        const struct findings *findings)
{
    document_prose(document, "Thank you for the report. This is what it shows so far.");
    add_fault(document, report, &findings->diagnosis);
    add_versions(document, report);
    add_backtraces(document, report);
    add_requests(document, report);
}

/* Another user's source and data are not passed on, so only a crash captured here is shown. */
static void write_reply_with_cause(struct document *document, const struct report *report,
                                   const struct findings *findings, size_t room)
{
    document_prose(document, "Thank you for the report. It matches a crash that has been triaged, "
                             "so nothing more is needed from you.");
    add_fault(document, report, &findings->diagnosis);
    add_devices(document, report, findings);
    if (!findings->twin->trusted)
        return;

    add_evidence(document, &findings->diagnosis);
    add_program(document, findings->twin, findings, room);
}

static void write_report(struct document *document, const struct report *report,
                         const struct findings *findings, size_t room)
{
    add_fault(document, report, &findings->diagnosis);
    add_versions(document, report);
    add_joined_fact(document, "Report", report->id, "made by crashtool " CRASHTOOL_VERSION, NULL);
    add_facts(document, "Note", &report->notes);

    account_for_launch(document, report, &findings->diagnosis);
    add_evidence(document, &findings->diagnosis);
    add_devices(document, report, findings);
    add_backtraces(document, report);
    add_program(document, report, findings, room);
}

struct document account_of(const struct report *report, const struct findings *findings,
                           size_t room)
{
    struct document document = document_new(report);
    set_title(&document, report);

    if (findings->twin)
        write_reply_with_cause(&document, report, findings, room);
    else if (report->origin == ORIGIN_PASTED)
        write_reply(&document, report, findings);
    else
        write_report(&document, report, findings, room);
    return document;
}
