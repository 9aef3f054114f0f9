#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/export_suite.h"
#include "cli/output.h"
#include "cli/sandbox_option.h"
#include "cli/times.h"
#include "cli/verb.h"
#include "core/base/files.h"
#include "db/findings.h"
#include "export/export.h"
#include "triage/export_check/check.h"

static char *format_name;
static char *output;
static char *to;
static char *from;
static char *in_reply_to;
static gboolean skips_check;
static gboolean is_whole;
static struct suite_choice choice;

static const GOptionEntry options[] = {
    OPTION_TEXT("format", 'f', &format_name, "FORMAT",
                "c, python, mail, markdown, report or suite"),
    OPTION_TEXT("output", 'o', &output, "FILE", "write here instead of to standard output"),
    OPTION_TEXT("to", 0, &to, "ADDRESS", "whom the mail is for"),
    OPTION_TEXT("from", 0, &from, "ADDRESS", "whom the mail is from"),
    OPTION_TEXT("in-reply-to", 0, &in_reply_to, "ID", "the message that the mail answers"),
    OPTION_TEXTS("bucket", 0, &choice.buckets, "ID", "in a suite: this bucket, or this report's"),
    OPTION_TEXT("state", 0, &choice.state, "STATE",
                "only open, fixed, ignored or duplicate buckets"),
    OPTION_TEXT("blame", 0, &choice.blame, "WHOM",
                "only those of the application, driver or unknown"),
    OPTION_TEXT("since", 0, &choice.since, "TIME", SINCE_HELP),
    OPTION_INT("lines", 'n', &choice.limit, "N", "only the N buckets seen most recently"),
    OPTION_FLAG("whole", 0, &is_whole, "whole traces as tests, which can run your own source"),
    OPTION_FLAG("no-check", 0, &skips_check, "do not build and run the program first"),
    OPTION_NO_SANDBOX,
    OPTIONS_END,
};

static bool writes_to_file(void)
{
    return output && strcmp(output, "-") != 0;
}

static bool is_suite(void)
{
    return g_strcmp0(format_name, "suite") == 0;
}

/* Leaves it NULL for a suite, which is not of one report. */
static struct error *choose_format(const struct export_format **format)
{
    if (!format_name)
        return error_new(ERROR_USAGE,
                         "say what to write: --format c, python, mail, markdown, report or suite");

    AUTO(error) unknown = is_suite() ? NULL : export_format_find(format_name, format);
    if (unknown)
        return error_new(ERROR_USAGE, "%s, and suite for many buckets", unknown->message);

    if ((to || from || in_reply_to) && strcmp(format_name, "mail") != 0)
        return error_new(ERROR_USAGE, "--to, --from and --in-reply-to need --format mail");
    if (strcmp(format_name, "report") == 0 && !writes_to_file() && isatty(STDOUT_FILENO))
        return error_new(ERROR_USAGE, "a report file is not text; name a file with -o");
    return NULL;
}

/* A device, a pipe or a link is written through, not replaced. */
static struct error *save(const char *path, GBytes *bytes)
{
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);

    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return file_write(path, data, size);
    return file_replace(path, data, size);
}

static struct error *save_beside(const struct side_file *file, const char *what)
{
    bool has_folder = writes_to_file() && !g_str_has_prefix(output, "/dev/");
    g_autofree char *folder = g_path_get_dirname(has_folder ? output : "");
    g_autofree char *path = g_build_filename(folder, file->name, NULL);
    TRY(save(path, file->contents));

    print_notice("wrote %s, %s; keep it beside the program", path, what);
    return NULL;
}

static struct error *deliver(const struct exported *exported)
{
    static const char *const purposes[SIDE_FILE_KINDS] = {
        [SIDE_DATA] = "the data that is too large to inline",
        [SIDE_MODULE] = "the kernel's binary",
    };
    FOR_EACH_SIDE_FILE (file, exported->beside)
        TRY(save_beside(file, purposes[file - exported->beside.of]));
    if (writes_to_file())
        return save(output, exported->contents);

    size_t size = 0;
    const void *data = g_bytes_get_data(exported->contents, &size);
    return error_wrap(descriptor_write_all(STDOUT_FILENO, data, size), "standard output");
}

static struct error *export_report(struct invocation *invocation,
                                   const struct export_format *format)
{
    AUTO(report) report = NULL;
    SCOPED(findings) findings = {0};
    TRY(invocation_load_report(invocation, &report));
    TRY(db_load_known_findings(invocation->db, report, &findings));

    const struct export_request request = {report, &findings, to, from, in_reply_to};
    TRY(export_request_check(&request));
    if (format->program && !skips_check) {
        if (isatty(STDERR_FILENO) && report->trace->calls.count > 0 && !findings.checks.rows.count)
            print_notice("checking the program; --no-check skips that");
        TRY(triage_check_export(invocation->db, findings.twin ?: report, &findings,
                                format->program));
    }

    SCOPED(exported) exported = {0};
    TRY(format->write(&request, &exported));
    TRY(deliver(&exported));

    if (exported.verdict)
        print_notice("%s", exported.verdict);
    return NULL;
}

static struct error *run_export(struct invocation *invocation)
{
    const struct export_format *format = NULL;
    TRY(choose_format(&format));
    if (!format)
        return export_suite(invocation, &choice, writes_to_file() ? output : NULL,
                            (struct suite_options){!skips_check, is_whole});

    if (choice.buckets || choice.state || choice.blame || choice.since || choice.limit || is_whole)
        return error_new(ERROR_USAGE,
                         "--bucket, --state, --blame, --since, -n and --whole need --format suite");
    if (invocation->count != 1)
        return error_new(ERROR_USAGE, "usage: crashtool export ID --format %s", format->name);
    return export_report(invocation, format);
}

const struct verb verb_export = {
    .name = "export",
    .arguments = "[ID...] --format FORMAT",
    .summary = "write a report as a program, a mail, an issue or a file, or buckets as tests",
    .details =
        "A program is the reproducer if there is one, else the whole trace. It is first built "
        "and run on the report's device, and says how that went. Data too large to inline "
        "goes in a file beside it, or in the current folder for standard output.\n"
        "A suite is a folder with a test for each bucket, of all unless ids or options choose. Its "
        "script `run` needs no crashtool.",
    .example = "crashtool export last --format c -o repro.c",
    .options = options,
    .most_arguments = ANY_NUMBER,
    .run = run_export,
};
