#include "triage/export_check/check.h"

#include <signal.h>

#include "core/report/driver_message.h"
#include "core/report/signature.h"
#include "db/findings.h"
#include "export/listing/results.h"
#include "runner/replay.h"
#include "triage/export_check/violation.h"

enum {
    STEADY_RUNS = 2, /* suffice where all of them show the fault */
    MOST_PLAIN_RUNS = 9,
    PATIENCE_SECONDS = 60, /* after which no further run of a flaky program starts */
};

static void note(struct replay *tally, enum outcome outcome, char *detail)
{
    tally->outcome = outcome;
    g_free(tally->detail);
    tally->detail = detail;
}

/* A failed assertion is no bad access, though both are a device's faults in the same kernel. */
static bool device_errors_differ(const struct fault *expected, const struct fault *seen)
{
    return expected->kind == FAULT_DEVICE && seen->kind == FAULT_DEVICE && expected->status > 0 &&
           seen->status > 0 && expected->status != seen->status;
}

static bool shows(const struct fault *expected, const struct fault *seen, int status)
{
    /* The program's guard pages are its own, so no address tells that the fault came at one. */
    struct run_ending run = {
        .fault = seen,
        .status = status,
        .is_overrun = seen && expected->place == PLACE_HEAP && fault_is_bad_access(seen) &&
                      seen->place != PLACE_APPLICATION,
    };
    return fault_is_shown(expected, &run, AGREE_ACROSS_DEVICES) &&
           !(seen && device_errors_differ(expected, seen));
}

/* ---- Plain runs, judged by how they end */

/* An exported program prints what the call at fault returned, and aborts. */
static int printed_status(const struct fault *expected, const struct sandbox_result *result)
{
    g_autofree char *words = g_strdup_printf("%s returned ", expected->call ?: "");
    const char *found = result->signal == SIGABRT ? g_strrstr(result->output, words) : NULL;
    return found ? (int)strtol(found + strlen(words), NULL, 10) : 0;
}

static bool prints_wrong_results(const struct sandbox_result *result)
{
    return !result->signal && result->status == 1 && strstr(result->output, WRONG_RESULTS_WORDS);
}

static bool ends_as_expected(const struct fault *expected, const struct sandbox_result *result)
{
    if (result->timed_out)
        return false;
    if (prints_wrong_results(result))
        return fault_is_shown(expected, &(struct run_ending){.has_wrong_results = true},
                              AGREE_ACROSS_DEVICES);

    /* Any error makes it exit with a failure, and only the recorder can tell a device's apart. */
    bool may_be_device = expected->kind == FAULT_DEVICE && !result->signal && result->status;
    SCOPED(fault) seen = {
        .kind = may_be_device ? FAULT_DEVICE : FAULT_SIGNAL,
        .signal = result->signal,
        .during_exit = expected->during_exit,
    };
    if (result->signal == SIGABRT)
        driver_message_read(result->output, &seen, NULL);
    return shows(expected, result->signal || may_be_device ? &seen : NULL,
                 printed_status(expected, result));
}

static void note_miss(struct replay *tally, const struct sandbox_result *result)
{
    g_autofree char *last_line = output_last_line(result->output);

    if (result->timed_out)
        note(tally, OUTCOME_DIFFERENT, g_strdup("it did not end in time"));
    else if (result->signal)
        note(tally, OUTCOME_DIFFERENT,
             g_strdup_printf("it died of %s", signal_name(result->signal)));
    else if (result->status)
        note(tally, OUTCOME_REJECTED, g_strdup_printf("it ended with \"%.200s\"", last_line));
    else
        note(tally, OUTCOME_PASSED, g_strdup("it ran to its end"));
}

/* Any program may be flaky: whether a bad access faults can depend on where memory is mapped. */
static struct error *run_plainly(const struct export_trial *trial, struct replay *tally)
{
    const struct runnable *runnable = trial->runnable;
    int64_t deadline = g_get_monotonic_time() + (int64_t)PATIENCE_SECONDS * G_USEC_PER_SEC;

    while (tally->runs < MOST_PLAIN_RUNS) {
        SCOPED(sandbox_result) result = {0};
        TRY(export_trial_run(trial, &result));

        tally->runs++;
        if (ends_as_expected(runnable->fault, &result))
            tally->hits++;
        else
            note_miss(tally, &result);

        bool is_settled = tally->hits == tally->runs && tally->runs >= STEADY_RUNS;
        if (is_settled || g_get_monotonic_time() > deadline)
            break;
    }
    return NULL;
}

/* ---- A recorded run, judged by where it faults */

static struct error *run_recorded(const struct export_trial *trial, struct replay *tally)
{
    const struct fault *fault = trial->runnable->fault;
    SCOPED(sandbox_result) result = {0};
    AUTO(report) seen = NULL;
    TRY(export_trial_record(trial, &result, &seen));

    tally->runs++;
    if (seen ? shows(fault, &seen->fault, 0)
             : prints_wrong_results(&result) && ends_as_expected(fault, &result)) {
        tally->hits++;
        note(tally, OUTCOME_REPRODUCED, NULL);
    } else if (seen) {
        SCOPED(signature) signature = report_signature(seen);
        tally->hits = 0;
        note(tally, OUTCOME_DIFFERENT, g_strdup_printf("its fault is \"%s\"", signature.title));
    } else if (tally->hits > 0) {
        tally->hits += ends_as_expected(fault, &result);
        note(tally, OUTCOME_REPRODUCED, g_strdup("judged by how it ended alone"));
    } else {
        note_miss(tally, &result);
    }
    return NULL;
}

static struct error *run_checked(const struct export_trial *trial, struct replay *tally)
{
    bool shows_it = false;
    TRY(trial_shows_violation(trial, &shows_it));

    tally->runs++;
    tally->hits += shows_it;
    note(tally, shows_it ? OUTCOME_REPRODUCED : OUTCOME_PASSED,
         shows_it ? NULL : g_strdup("the check did not find it"));
    return NULL;
}

static struct error *try_program(const struct runnable *runnable, struct replay *tally)
{
    SCOPED(device) device = {0};
    TRY(sandbox_check(runnable->report->trusted));
    TRY(device_choose(NULL, &runnable->report->device, &device));
    *tally = replay_row_for(&device);

    SCOPED(export_trial) trial = {0};
    TRY(export_trial_build(runnable, &device, &trial));

    if (runnable->text.beside.of[SIDE_MODULE].name && device_is_checker(&device))
        return error_new(ERROR_NOT_FOUND, "%sits kernel is a binary, which only a GPU runs",
                         runnable->is_python ? "" : "it compiles, but ");
    if (runnable->fault->kind == FAULT_VIOLATION)
        return run_checked(&trial, tally);

    /* Only the recorder can tell a hang from slow work. */
    if (runnable->fault->kind == FAULT_HANG || export_trial_needs_recorder(&trial))
        return run_recorded(&trial, tally);

    TRY(run_plainly(&trial, tally));

    /* Wrong results have no place that the recorder could tell. */
    if (runnable->fault->kind == FAULT_MISMATCH && tally->hits > 0) {
        note(tally, OUTCOME_REPRODUCED, NULL);
        return NULL;
    }
    return tally->hits > 0 ? run_recorded(&trial, tally) : NULL;
}

/* ---- Storing */

static void replace_check(struct export_checks *checks, struct export_check check)
{
    FOR_EACH (old, checks->rows) {
        if (g_strcmp0(old->format, check.format) == 0) {
            export_check_clear(old);
            *old = check;
            return;
        }
    }
    *list_add(&checks->rows) = check;
}

/* A failed check is made anew, as the missing compiler or driver may have come since. */
struct error *triage_check_export(struct db *db, const struct report *report,
                                  struct findings *findings, const char *format)
{
    if (report->fault.place == PLACE_APPLICATION || report->fault.kind == FAULT_REQUESTED)
        return NULL;

    SCOPED(runnable) runnable = {0};
    AUTO(error) no_program = runnable_new(report, findings, format, &runnable);
    if (no_program || runnable_is_reproducer(&runnable))
        return NULL;

    SCOPED(export_check) check = {.format = g_strdup(format),
                                  .digest = g_strdup(runnable.digest.hex)};
    AUTO(error) failure = try_program(&runnable, &check.result);
    if (failure)
        note(&check.result, OUTCOME_ERROR, g_strdup(failure->message));

    TRY(db_save_export_check(db, report->id, &check, findings->reproducer));
    replace_check(&findings->checks, TAKE(check));
    return NULL;
}
