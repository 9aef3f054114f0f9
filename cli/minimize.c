#include "triage/minimize.h"

#include <inttypes.h>

#include "cli/findings_output.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/progress_output.h"
#include "cli/sandbox_option.h"
#include "db/findings.h"
#include "triage/pipeline.h"
#include "view/view.h"

enum {
    MOST_JOBS = 256
};

static char *device;
static int jobs;
static double time_limit;
static gboolean restart;
static gboolean check_export;

static const GOptionEntry options[] = {
    OPTION_TEXT("device", 'd', &device, "NAME", "minimize on this device"),
    OPTION_INT("jobs", 'j', &jobs, "N", "try N candidates at once (default: one for each core)"),
    OPTION_SECONDS("time-limit", 't', &time_limit,
                   "stop after this long, and keep the best so far"),
    OPTION_FLAG("restart", 0, &restart, "start from the whole trace, not the stored reproducer"),
    OPTION_FLAG("check-export", 0, &check_export,
                "then build and run the C export, as triage does"),
    OPTION_NO_SANDBOX,
    OPTIONS_END,
};

static void add_row(struct table *table, const char *name, uint64_t before, uint64_t after)
{
    table_add(table, "%s", name);
    table_add(table, "%" PRIu64, before);
    table_add(table, "%" PRIu64, after);
}

static void print_sizes(const struct reduction *reduction)
{
    SCOPED(table) table = table_new("SIZE\tBEFORE\tAFTER");
    add_row(&table, "tokens", reduction->tokens_before, reduction->tokens_after);
    add_row(&table, "calls", reduction->calls_before, reduction->calls_after);
    add_row(&table, "non-zero bytes", reduction->data_before, reduction->data_after);
    table_print(&table, "");
}

static void print_result(const struct view *view)
{
    const struct reduction *reduction = &view->findings.reduction;
    const struct replay *confirmation = &reduction->confirmation;
    print_reproducer_text(&view->reproducer, "");

    print_line("%s", "");
    print_sizes(reduction);
    print_line("%s", "");
    print_line("It faults in %d of %d fresh runs on %s. Finding it took %" PRIu64
               " candidates and %.1f s.",
               confirmation->hits, confirmation->runs, or_dash(confirmation->device),
               reduction->candidates, reduction->seconds);
    print_export_checks(&view->findings.checks, "");

    if (reduction->finished)
        print_line("Next: crashtool export %s --format c", view->report->id);
    else
        print_line("It was stopped early. To go on: crashtool minimize %s", view->report->id);
}

static struct error *minimize_report(struct db *db, const struct report *report)
{
    SCOPED(findings) findings = {0};
    TRY(db_load_findings(db, report->id, &findings));
    if (findings.reproducer && findings.reduction.finished && !restart)
        print_notice("report %s is minimized already; --restart does it again", report->id);

    bool was_outdone = false;
    struct minimize_options how = {
        .device = device,
        .jobs = jobs,
        .time_limit = time_limit,
        .restart = restart,
        .stop = stop_on_interrupt(),
        .listener = print_progress,
        .was_outdone = &was_outdone,
    };
    struct error *error = triage_minimize(db, report, &findings, &how);
    end_progress();
    if (was_outdone)
        print_notice("keeping the stored reproducer, which is better than this run's");
    if (error || !check_export || *how.stop)
        return error;
    return triage_check_reproducer(db, report, print_step, &findings);
}

static struct error *run(struct invocation *invocation)
{
    if (jobs < 0 || jobs > MOST_JOBS)
        return error_new(ERROR_USAGE, "--jobs must be from 1 to %d", MOST_JOBS);
    if (!(time_limit >= 0))
        return error_new(ERROR_USAGE, "--time-limit must be a number of seconds above 0");

    AUTO(report) report = NULL;
    TRY(invocation_load_report(invocation, &report));
    TRY(minimize_report(invocation->db, report));

    SCOPED(view) view = {0};
    TRY(view_load(invocation->db, report, &view));
    if (!invocation->json) {
        print_result(&view);
        return NULL;
    }

    json_t *json = json_pack("{ss}", "id", report->id);
    json_object_update_new(json, view_reproducer_to_json(&view));
    print_json(json);
    return NULL;
}

const struct verb verb_minimize = {
    .name = "minimize",
    .arguments = "ID",
    .summary = "cut a crash down to a few lines that show the same bug",
    .details = "Drops calls, work-items, data and source while the fault stays the same one, then "
               "confirms the result in fresh processes and stores it as the report's reproducer. "
               "Ctrl-C keeps the best result so far, and another call goes on from it.",
    .example = "crashtool minimize last",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 1,
    .has_json = true,
    .run = run,
};
