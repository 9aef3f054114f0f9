#include "collector/handler/assemble.h"

#include <sys/utsname.h>
#include <sys/wait.h>

#include "collector/handler/failure.h"
#include "collector/handler/parallel_job.h"
#include "collector/handler/reader/changes.h"
#include "collector/handler/reader/recording.h"
#include "collector/handler/source_files/source_files.h"
#include "core/base/digest.h"
#include "core/base/paths.h"
#include "core/report/driver_message.h"
#include "core/report/launch_stack.h"
#include "core/report/symptoms/build_log.h"

static const struct stopped_threads no_threads;

static void describe_host(struct host *host, const struct journal_crash *crash)
{
    struct utsname system;
    if (uname(&system) == 0) {
        host->kernel = g_strdup_printf("%s %s", system.sysname, system.release);
        host->processor = g_strdup(system.machine);
    }
    host->system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    host->stack_limit = crash->stack_limit;
}

static void describe_application(struct application *application, const struct journal_crash *crash)
{
    const struct crash_application *given = &crash->application;
    application->process_id = crash->process_id;
    application->executable = JOURNAL_TEXT(crash->executable);
    application->name = JOURNAL_TEXT(given->name);
    application->version = JOURNAL_TEXT(given->version);

    for (size_t i = 0; i < G_N_ELEMENTS(given->annotations); i++) {
        const struct crash_annotation *annotation = &given->annotations[i];
        if (annotation->name[0]) {
            *list_add(&application->annotations) = (struct pair){
                JOURNAL_TEXT(annotation->name), g_strndup(annotation->value, CRASH_TEXT_SIZE)};
        }
    }
}

/* Of the outermost frame, which for `python -m` is the interpreter's own. */
static const char *script_of(const struct stack *stack)
{
    for (size_t i = stack->python_frames.count; i-- > 0;) {
        const char *file = stack->python_frames.items[i].file;
        if (!file || !strstr(file, "runpy"))
            return file && g_str_has_suffix(file, ".py") ? file : NULL;
    }
    return NULL;
}

static const char *find_script(const struct report *report)
{
    FOR_EACH (stack, report->threads) {
        if (stack->thread_id == report->application.process_id || stack->thread_id == 0)
            return script_of(stack);
    }
    FOR_EACH (site, report->trace->sites) {
        if (script_of(site))
            return script_of(site);
    }
    return NULL;
}

/* A Python program goes by its script or package, not by the interpreter. */
static char *default_name(const struct report *report, const struct journal_crash *crash)
{
    if (crash->runs_pytest)
        return g_strdup("pytest");

    const char *path = find_script(report) ?: report->application.executable;
    if (!path || !g_str_has_suffix(path, "/__main__.py"))
        return path ? g_strdup(path_last_name(path)) : NULL;

    g_autofree char *package = g_path_get_dirname(path);
    return g_strdup(path_last_name(package));
}

static bool any_thread_exits(const struct report *report)
{
    FOR_EACH (stack, report->threads) {
        FOR_EACH (frame, stack->frames) {
            if (g_strcmp0(frame->function, "exit") == 0 ||
                g_strcmp0(frame->function, "__run_exit_handlers") == 0)
                return stack->thread_id == report->application.process_id ||
                       stack == report->threads.items;
        }
    }
    return false;
}

/* Null pointers stay: they tell a cause, and nothing of the user's data. */
static void withhold_argument_values(struct report *report)
{
    FOR_EACH (stack, report->threads) {
        FOR_EACH (frame, stack->frames) {
            FOR_EACH (argument, frame->arguments) {
                if (strcmp(argument->value, "0x0") != 0) {
                    g_free(argument->value);
                    argument->value = g_strdup("...");
                }
            }
        }
    }
}

static struct report *begin_report(const struct journal_crash *crash)
{
    struct report *report = report_new();
    describe_host(&report->host, crash);
    describe_application(&report->application, crash);
    return report;
}

static struct symbols *find_symbols(const struct journal_crash *crash, int process)
{
    g_autofree char *maps = maps_text_of(process) ?: JOURNAL_TEXT(crash->maps);
    return symbols_new(maps, crash->cautious ? SYMBOLS_QUICK : SYMBOLS_FULL);
}

static void inspect(struct report *report, const struct journal_file *file,
                    struct inspection_request request, struct inflight_calls *inflight)
{
    const struct journal_crash *crash = &file->journal->crash;
    g_autofree char *python = JOURNAL_TEXT(crash->python);
    AUTO(symbols) own_symbols = request.symbols ? NULL : find_symbols(crash, request.process);
    request.symbols = request.symbols ?: own_symbols;
    request.python = python;
    inspect_process(&request, report);

    g_autofree char *printed = JOURNAL_TEXT(crash->driver_output);
    if (report->fault.signal == SIGABRT)
        driver_message_read(printed, &report->fault, NULL);

    bool has_failed = fault_is_failed_call(&report->fault);
    struct recording_request recording = {
        .file = file,
        .process_id = request.process,
        .core = request.core,
        .thread_id = request.snapshot ? request.snapshot->thread_id : 0,
        .failed_call = has_failed ? crash->failure.call : 0,
        .has_no_fault = has_failed || report->fault.kind == FAULT_REQUESTED,
        .symbols = request.symbols,
    };
    recording_read(&recording, report, inflight);

    /* A core may be a stranger's, and must not have this machine's files searched. */
    if (!request.core)
        source_files_find(report, request.process);

    if (has_failed && inflight->previous)
        failure_add_stack(report, inflight->previous, &crash->failure);
    report->fault.during_exit = !recording.has_no_fault && report->fault.kind != FAULT_DEVICE &&
                                (crash->exiting || any_thread_exits(report));
}

static void add_build_error(struct report *report, const struct crash_failure *failure)
{
    const struct call *call = report_call(report);
    g_autofree char *log = JOURNAL_TEXT(failure->build_log);
    if (!fault_is_failed_call(&report->fault) || !call || !call_has(call, EFFECT_BUILD))
        return;

    fault_set_build_log(&report->fault, log);
    if (report->fault.build_error)
        report->fault.kind = FAULT_FAILED_BUILD;
}

/* `request.process` is 0 for one that has died. */
static void complete_report(struct report *report, const struct journal_file *file,
                            struct inspection_request request)
{
    const struct journal_crash *crash = &file->journal->crash;
    struct inflight_calls inflight = {0};
    inspect(report, file, request, &inflight);

    if (!report->application.name)
        report->application.name = default_name(report, crash);
    if (file->journal->flags & JOURNAL_NO_DATA)
        withhold_argument_values(report);
    fault_locate(&report->fault, report_stack(report), &inflight);
    report_put_launch_first(report);
    add_build_error(report, &crash->failure);
    changes_drop_harmless_fork(report);

    g_autofree char *test = request.process || request.core ? JOURNAL_TEXT(crash->test) : NULL;
    report_name_test(report);
    report_annotate(report, ANNOTATION_TEST, test);

    SCOPED(parallel_job) job = parallel_job_of(crash);
    report_annotate(report, ANNOTATION_JOB, job.name);
    report_annotate(report, ANNOTATION_RANK, job.rank);
}

static void describe_saved_fault(struct fault *fault, const struct journal_crash *crash)
{
    fault->kind = crash->device_status ? FAULT_DEVICE : FAULT_SIGNAL;
    fault->status = crash->device_status;
    if (crash->device_status || crash->thread.signal == SIGABRT)
        fault->message = JOURNAL_TEXT(crash->message);
    if (fault->message)
        g_strstrip(fault->message);
}

struct report *assemble_fault(const struct journal_file *file,
                              const struct stopped_threads *stopped)
{
    const struct journal_crash *crash = &file->journal->crash;
    struct report *report = begin_report(crash);
    describe_saved_fault(&report->fault, crash);
    if (crash->cautious) {
        string_list_add(&report->notes, "The first attempt at this report was killed, so it has "
                                        "only the faulting thread and nothing read from memory.");
    }

    complete_report(report, file,
                    (struct inspection_request){.process = crash->cautious ? 0 : crash->process_id,
                                                .snapshot = &crash->thread,
                                                .stopped = stopped});
    return report;
}

struct report *assemble_hang(const struct journal_file *file, const struct stopped_threads *stopped,
                             double seconds)
{
    const struct journal_crash *crash = &file->journal->crash;
    struct report *report = begin_report(crash);
    report->fault.kind = FAULT_HANG;
    string_list_add(&report->notes, "No command completed for %g second%s.", seconds,
                    seconds == 1 ? "" : "s");

    int blocked = recording_blocked_thread(file);
    complete_report(report, file,
                    (struct inspection_request){.process = crash->process_id,
                                                .first_thread = blocked ?: crash->process_id,
                                                .stopped = stopped});
    return report;
}

struct report *assemble_request(const struct journal_file *file,
                                const struct stopped_threads *stopped)
{
    const struct journal_crash *crash = &file->journal->crash;
    struct report *report = begin_report(crash);
    g_autofree char *reason = JOURNAL_TEXT(crash->message);
    report->fault.kind = FAULT_REQUESTED;
    report_annotate(report, ANNOTATION_REASON, reason);

    complete_report(report, file,
                    (struct inspection_request){.process = crash->cautious ? 0 : crash->process_id,
                                                .snapshot = &crash->thread,
                                                .stopped = stopped});
    return report;
}

struct report *assemble_run(const struct journal_file *file, int exit_status)
{
    struct report *report = begin_report(&file->journal->crash);
    report->fault = (struct fault){.kind = FAULT_REQUESTED, .exit_status = exit_status};
    complete_report(report, file, (struct inspection_request){.stopped = &no_threads});
    return report;
}

struct report *assemble_failure(const struct journal_file *file, int process, int exit_status)
{
    const struct journal_crash *crash = &file->journal->crash;
    if (exit_status == 0 || !crash_follows_failure(crash))
        return NULL;

    AUTO(report) report = begin_report(crash);
    report->fault = (struct fault){.kind = FAULT_FAILED_CALL, .exit_status = exit_status};
    complete_report(report, file,
                    (struct inspection_request){.process = process, .stopped = &no_threads});

    bool is_cause = report_call(report) && !failure_was_handled(report, crash);
    return is_cause ? g_steal_pointer(&report) : NULL;
}

static void explain_death(struct report *report, int status, enum crash_state state)
{
    const char *signal = signal_name(report->fault.signal);
    if (state == CRASH_NONE) {
        bool is_killed = report->fault.signal == SIGKILL;
        string_list_add(&report->notes,
                        "The process died of %s without any handler running, so there is no "
                        "backtrace.%s",
                        signal, is_killed ? " It may have run out of memory." : "");
    } else if (state == CRASH_SUSPECTED && WIFEXITED(status)) {
        string_list_add(&report->notes,
                        "The program's own handler took %s, and the process then ended with "
                        "status %d. Only that thread has a backtrace.",
                        signal, WEXITSTATUS(status));
    } else {
        string_list_add(&report->notes, "This report was made after the process had died. Only "
                                        "the faulting thread has a backtrace.");
    }
}

struct report *assemble_death(const struct journal_file *file, int status)
{
    const struct journal_crash *crash = &file->journal->crash;
    struct report *report = begin_report(crash);

    /* A suspected signal may be long past, if its handler jumped away. */
    bool has_snapshot = crash->state == CRASH_SAVED ||
                        (crash->state == CRASH_SUSPECTED &&
                         (WIFEXITED(status) || WTERMSIG(status) == crash->thread.signal));
    if (has_snapshot)
        describe_saved_fault(&report->fault, crash);
    report->fault.signal = has_snapshot ? crash->thread.signal : WTERMSIG(status);
    explain_death(report, status, has_snapshot ? crash->state : CRASH_NONE);

    complete_report(report, file,
                    (struct inspection_request){.snapshot = has_snapshot ? &crash->thread : NULL,
                                                .stopped = &no_threads});
    return report;
}

struct report *assemble_core(const struct journal_file *file, struct inspection_request request)
{
    const struct journal_crash *crash = &file->journal->crash;
    struct report *report = report_new();
    report->host.stack_limit = crash->stack_limit;
    describe_application(&report->application, crash);

    /* The recorder saw the fault itself, and the core only the signal that was raised again. */
    bool is_same_thread =
        request.snapshot && request.snapshot->thread_id == crash->thread.thread_id;
    if (crash->state >= CRASH_SAVED && is_same_thread && !crash->goes_on) {
        request.snapshot = &crash->thread;
        describe_saved_fault(&report->fault, crash);
    }

    /* So a core adds nothing where the crash's report is stored already. */
    g_autofree char *id = JOURNAL_TEXT(crash->report_id);
    if (request.snapshot == &crash->thread && id_is_valid(id)) {
        g_free(report->id);
        report->id = g_steal_pointer(&id);
    } else {
        g_clear_pointer(&report->id, g_free);
    }

    complete_report(report, file, request);
    return report;
}
