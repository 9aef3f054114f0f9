#include <math.h>

#include "cli/output.h"
#include "cli/verb.h"
#include "collector/supervisor/supervisor.h"
#include "upload/uploads.h"

enum {
    /* As env(1) and timeout(1) have it, apart from any status of the program's own. */
    EXIT_OWN_ERROR = 125
};

static double hang_timeout;
static gboolean exact;
static gboolean no_data;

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

static struct error *run_program(struct invocation *invocation)
{
    if (!isfinite(hang_timeout) || hang_timeout < 0)
        return error_new(ERROR_USAGE, "--hang-timeout needs a number of seconds, such as 30");
    if (exact && no_data)
        return error_new(ERROR_USAGE, "--exact keeps all data and --no-data none; choose one");

    struct supervision supervision = {invocation->arguments, hang_timeout, exact, no_data, tell};
    int status;
    TRY(supervise(&supervision, &status));
    tell_news();
    invocation->exit_status = end_like(status);
    return NULL;
}

static const GOptionEntry options[] = {
    OPTION_SECONDS("hang-timeout", 0, &hang_timeout,
                   "report a hang when no command completes for this long"),
    OPTION_FLAG("exact", 0, &exact, "keep all buffer contents, whatever that costs"),
    OPTION_FLAG("no-data", 0, &no_data, "record no buffer contents or scalar values"),
    OPTIONS_END,
};

const struct verb verb_run = {
    .name = "run",
    .arguments = "-- PROGRAM [ARGUMENT...]",
    .summary = "run a program, and save a report if it crashes",
    .details = "Records the OpenCL calls of the program and of its children. It ends as the "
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
