#include <math.h>

#include "cli/output.h"
#include "cli/verb.h"
#include "collector/supervisor/supervisor.h"
#include "core/journal/crash.h"
#include "core/report/focus.h"
#include "db/reports.h"
#include "process/sandbox.h"
#include "runner/devices/program_device.h"
#include "upload/uploads.h"

enum {
    /* As env(1) and timeout(1) have it, apart from any status of the program's own. */
    EXIT_OWN_ERROR = 125
};

static double hang_timeout;
static gboolean always;
static gboolean exact;
static gboolean no_data;
static char *device_name;
static char *focus_id;

static void tell(const char *notice)
{
    print_notice("%s", notice);
}

/* The program's end is what matters here, so trouble with the outbox is left to `upload`. */
static void tell_news(void)
{
    SCOPED(tickets) news = {0};
    error_free(uploads_take_news(&news));
    FOR_EACH (ticket, news.rows)
        print_notice(KNOWN_CRASH_FORMAT, ticket->report, ticket->known);
}

static struct error *add_focus(struct invocation *invocation, struct string_list *settings)
{
    g_autofree char *id = NULL;
    AUTO(report) report = NULL;
    TRY(invocation_open_db(invocation));
    TRY(db_resolve_report(invocation->db, focus_id, &id));
    TRY(db_load_report(invocation->db, id, &report));

    g_autofree char *symbol = focus_symbol(report);
    if (!symbol)
        return error_new(ERROR_INVALID, "report %s names no CUDA kernel to focus on", id);
    string_list_add(settings, FOCUS_VARIABLE "=%s", symbol);
    return NULL;
}

static struct error *run_program(struct invocation *invocation)
{
    if (!isfinite(hang_timeout) || hang_timeout < 0)
        return error_new(ERROR_USAGE, "--hang-timeout needs a number of seconds, such as 30");
    if (exact && no_data)
        return error_new(ERROR_USAGE, "--exact keeps all data and --no-data none; choose one");

    SCOPED(string_list) settings = {0};
    if (device_name)
        TRY(program_device_settings(device_name, false, &settings));
    if (focus_id)
        TRY(add_focus(invocation, &settings));

    struct supervision supervision = {
        .command = invocation->arguments,
        .settings = settings,
        .hang_timeout = hang_timeout,
        .exact = exact,
        .no_data = no_data,
        .tell = tell,
        .always = always,
    };
    int status;
    TRY(supervise(&supervision, &status));
    tell_news();
    invocation->exit_status = end_like(status);
    return NULL;
}

static const GOptionEntry options[] = {
    OPTION_SECONDS("hang-timeout", 0, &hang_timeout,
                   "report a hang when no command completes for this long"),
    OPTION_FLAG("always", 0, &always, "save a report even if nothing goes wrong"),
    OPTION_FLAG("exact", 0, &exact, "keep all buffer contents, whatever that costs"),
    OPTION_FLAG("no-data", 0, &no_data, "record no buffer contents or scalar values"),
    OPTION_TEXT("device", 'd', &device_name, "NAME",
                "run a CUDA program on this device, such as ptx"),
    OPTION_TEXT("focus", 0, &focus_id, "ID", "keep the exact inputs of that CUDA report's kernel"),
    OPTIONS_END,
};

const struct verb verb_run = {
    .name = "run",
    .arguments = "-- PROGRAM [ARGUMENT...]",
    .summary = "run a program, and save a report if it crashes or fails",
    .details =
        "Records the OpenCL and CUDA calls of the program and of its children, and reports a "
        "crash, or a failing end after a failed call or build. It ends as the "
        "program does, with the same status or signal. A program that hangs is reported "
        "and killed, and the status is then 124; 125 is an error of crashtool's own.",
    .example = "crashtool run --hang-timeout 30 -- ./simulate input.dat",
    .options = options,
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .takes_command = true,
    .error_status = EXIT_OWN_ERROR,
    .run = run_program,
};
