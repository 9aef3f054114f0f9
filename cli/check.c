#include <math.h>
#include <sys/wait.h>

#include "check/check.h"
#include "check/formats/formats.h"
#include "check/suppressions.h"
#include "cli/output.h"
#include "cli/sandbox_option.h"
#include "core/base/files.h"
#include "db/findings.h"
#include "db/reports.h"
#include "triage/intake/whole_run.h"

enum {
    EXIT_FINDINGS = 1,
    EXIT_CANNOT_TELL = 125,
};

static const struct format {
    const char *name;
    char *(*write)(const struct check_result *result);
} formats[] = {
    {"text", check_as_text},
    {"json", check_as_json},
    {"sarif", check_as_sarif},
    {"junit", check_as_junit},
};

static char *format_name;
static char *output;
static char *suppressions_path;
static char *device_name;
static double patience;

static const GOptionEntry options[] = {
    OPTION_TEXT("format", 'f', &format_name, "FORMAT", "text, json, sarif or junit"),
    OPTION_TEXT("output", 'o', &output, "FILE", "write that here, and text to standard output"),
    OPTION_TEXT("suppressions", 0, &suppressions_path, "FILE", "accept the findings that it lists"),
    OPTION_SECONDS("patience", 0, &patience,
                   "give Oclgrind this long for a few work-groups, or ptx for all"),
    OPTION_TEXT("device", 'd', &device_name, "NAME",
                "run a CUDA program on this device, such as ptx"),
    OPTION_NO_SANDBOX,
    OPTIONS_END,
};

static void tell(const char *notice)
{
    print_notice("%s", notice);
}

static struct error *choose_format(const struct invocation *invocation,
                                   const struct format **format)
{
    const char *name = format_name ?: invocation->json ? "json" : "text";
    if (invocation->json && strcmp(name, "json") != 0)
        return error_new(ERROR_USAGE, "give --json or --format %s, not both", name);

    for (*format = formats; *format < formats + G_N_ELEMENTS(formats); ++*format) {
        if (strcmp((*format)->name, name) == 0)
            return NULL;
    }
    return error_new(ERROR_USAGE, "there is no format `%s`; choose text, json, sarif or junit",
                     name);
}

/* ---- Checking */

/* A program that fails may not have come to the rest of its work. */
static void note_ending(int status, struct coverage *coverage)
{
    coverage->is_cut_short |= status != 0;
    if (WIFSIGNALED(status))
        coverage_add_gap(coverage, NULL, "what the program had yet to do when it died of %s",
                         signal_name(WTERMSIG(status)));
    else if (status != 0)
        coverage_add_gap(coverage, NULL,
                         "what the program had yet to do when it failed with status %d",
                         WEXITSTATUS(status));
}

static struct error *check_command(char **command, bool owns_output, struct check_result *result)
{
    SCOPED(whole_run) run = {0};
    TRY(whole_run_record(&(struct whole_run_request){command, owns_output, tell, device_name},
                         &run));
    note_ending(run.status, &result->coverage);
    if (run.reports.count == 0) {
        result->coverage.is_cut_short = true;
        coverage_add_gap(&result->coverage, NULL,
                         "anything, as no call was recorded; see `crashtool doctor`, and for CUDA "
                         "with no GPU give --device ptx");
    }

    FOR_EACH (report, run.reports)
        TRY(check_run(*report, &(struct check_options){patience, tell}, result));
    return NULL;
}

static struct error *check_stored(struct invocation *invocation, struct check_result *result)
{
    if (invocation->count > 1)
        return error_new(ERROR_USAGE, "give one report's id, or -- and then a command");
    if (device_name)
        return error_new(ERROR_USAGE,
                         "--device is for a command; a report is checked where it can be");

    AUTO(report) report = NULL;
    TRY(invocation_load_report(invocation, &report));
    return check_run(report, &(struct check_options){patience, tell}, result);
}

static struct error *store_findings(struct db *db, const struct finding_list *findings)
{
    FOR_EACH (finding, *findings) {
        if (finding->suppression)
            continue;

        TRY(db_add_report(db, finding->report, NULL));
        TRY(db_save_diagnosis(db, finding->report->id, &finding->diagnosis));
    }
    return NULL;
}

/* ---- Telling */

static struct error *write_result(const struct format *format, const struct check_result *result)
{
    g_autofree char *text = format->write(result);
    if (output) {
        TRY(file_write(output, text, strlen(text)));
        g_free(text);
        text = check_as_text(result);
    }
    fputs(text, stdout);

    SCOPED(string_list) sentences = coverage_sentences(&result->coverage);
    for (size_t i = 0; !output && format->write != check_as_text && i < sentences.count; i++)
        tell(sentences.items[i]);
    return NULL;
}

static void tell_unused(const struct suppression_list *suppressions)
{
    FOR_EACH (suppression, *suppressions) {
        if (!suppression->is_used)
            print_notice("%s:%d: this suppression met no finding", suppressions_path,
                         suppression->number);
    }
}

static struct error *run_check(struct invocation *invocation)
{
    if (!isfinite(patience) || patience < 0)
        return error_new(ERROR_USAGE, "--patience needs a number of seconds, such as 60");

    const struct format *format = NULL;
    TRY(choose_format(invocation, &format));
    SCOPED(suppression_list) suppressions = {0};
    if (suppressions_path)
        TRY(suppressions_read(suppressions_path, &suppressions));

    /* Before the run, which may be long; and no earlier result outlives a failure. */
    if (output)
        TRY(file_write(output, "", 0));

    SCOPED(check_result) result = {0};
    if (invocation->has_command) {
        TRY(invocation_open_db(invocation));
        TRY(check_command(invocation->arguments, !output && format != formats, &result));
    } else {
        TRY(check_stored(invocation, &result));
    }
    result.coverage.is_cut_short |= result.coverage.launches > 0 && result.coverage.sampled == 0;

    suppressions_apply(&suppressions, &result.findings);
    tell_unused(&suppressions);
    TRY(store_findings(invocation->db, &result.findings));
    TRY(write_result(format, &result));

    if (finding_list_count_open(&result.findings) > 0)
        invocation->exit_status = EXIT_FINDINGS;
    else if (result.coverage.is_cut_short)
        invocation->exit_status = EXIT_CANNOT_TELL;
    return NULL;
}

const struct verb verb_check = {
    .name = "check",
    .arguments = "(-- PROGRAM [ARGUMENT...] | ID)",
    .summary = "find bad accesses, races and misuse in a run that need not crash",
    .details = "Records the program, or takes a report's calls, and replays them with guard pages "
               "and, in part, on Oclgrind; or for CUDA on ptx. Each finding is stored as a report. "
               "Exits with 0 if "
               "there is none, 1 if there is any, and 125 if it could not tell, as when the "
               "program fails. Where standard output has another format than text, the program's "
               "goes to standard error.",
    .example = "crashtool check --format junit -o check.xml -- python3 -m pytest",
    .options = options,
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .has_json = true,
    .error_status = EXIT_CANNOT_TELL,
    .run = run_check,
};
