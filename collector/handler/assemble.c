#include "collector/handler/assemble.h"

#include <sys/utsname.h>
#include <sys/wait.h>

#include "collector/handler/reader/changes.h"
#include "collector/handler/reader/recording.h"
#include "core/base/paths.h"
#include "stack/inspect.h"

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

/* A Python program goes by its script, not by the interpreter. */
static char *default_name(const struct report *report)
{
    const char *path = report->application.executable;
    FOR_EACH (stack, report->threads) {
        size_t count = stack->python_frames.count;
        const char *script = count ? stack->python_frames.items[count - 1].file : NULL;
        if (stack->thread_id == report->application.process_id && script &&
            g_str_has_suffix(script, ".py"))
            path = script;
    }
    return path ? g_strdup(path_last_name(path)) : NULL;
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

/* `request.process` is 0 for one that has died. */
static void complete_report(struct report *report, const struct journal_file *file,
                            struct inspection_request request)
{
    const struct journal_crash *crash = &file->journal->crash;
    g_autofree char *maps = maps_text_of(request.process);
    g_autofree char *python = JOURNAL_TEXT(crash->python);
    if (!maps)
        maps = JOURNAL_TEXT(crash->maps);

    AUTO(symbols) symbols = symbols_new(maps, crash->cautious ? SYMBOLS_QUICK : SYMBOLS_FULL);
    request.symbols = symbols;
    request.python = python;
    inspect_process(&request, report);

    struct inflight_calls inflight = {0};
    struct recording_request recording = {
        .file = file,
        .process_id = request.process,
        .thread_id = request.snapshot ? request.snapshot->thread_id : 0,
        .symbols = symbols,
    };
    recording_read(&recording, report, &inflight);

    if (!report->application.name)
        report->application.name = default_name(report);
    if (file->journal->flags & JOURNAL_NO_DATA)
        withhold_argument_values(report);
    report->fault.during_exit =
        report->fault.kind != FAULT_DEVICE && (crash->exiting || any_thread_exits(report));
    fault_locate(&report->fault, report_stack(report), &inflight);
    changes_drop_harmless_fork(report);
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
    string_list_add(&report->notes, "No command completed for %g seconds.", seconds);

    int blocked = recording_blocked_thread(file);
    complete_report(report, file,
                    (struct inspection_request){.process = crash->process_id,
                                                .first_thread = blocked ?: crash->process_id,
                                                .stopped = stopped});
    return report;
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
    static const struct stopped_threads no_threads;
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
