#include <inttypes.h>

#include "cli/findings_output.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/progress_output.h"
#include "cli/sandbox_option.h"
#include "core/report/driver_changes.h"
#include "db/findings.h"
#include "triage/pipeline.h"

static gboolean no_minimize;
static gboolean no_experiments;
static gboolean again;
static gboolean reproducer;
static double time_limit;

static const GOptionEntry options[] = {
    OPTION_FLAG("no-minimize", 0, &no_minimize, "stop after the diagnosis"),
    OPTION_FLAG("no-experiments", 0, &no_experiments, "do not try what makes the fault go away"),
    OPTION_SECONDS("time-limit", 0, &time_limit, "minimize for no longer than this"),
    OPTION_FLAG("again", 0, &again, "replay and diagnose anew, though results are stored"),
    OPTION_FLAG("reproducer", 0, &reproducer, "diagnose what `minimize` left, and store nothing"),
    OPTION_NO_SANDBOX,
    OPTIONS_END,
};

static json_t *findings_to_json(const struct report *report, const struct findings *findings)
{
    g_autofree char *versions = replay_table_version_summary(&findings->replays);
    json_t *json = json_pack("{s:s}", "id", report->id);
    json_object_update_new(json,
                           shape_to_json(&diagnosis_shape, &findings->diagnosis, EVERY_FIELD));

    json_object_set_new(json, "replays",
                        shape_list_to_json(&replay_shape, &findings->replays.rows, EVERY_FIELD));
    json_object_set_new(json, "versions", json_text(versions));
    json_object_set_new(json, "driver_changes", driver_changes_to_json(report, findings));
    json_object_set_new(json, "reproducer",
                        findings->reproducer
                            ? shape_to_json(&reduction_shape, &findings->reduction, EVERY_FIELD)
                            : json_null());
    json_object_set_new(
        json, "export_checks",
        shape_list_to_json(&export_check_shape, &findings->checks.rows, EVERY_FIELD));
    return json;
}

static void print_reduction(const struct findings *findings)
{
    const struct reduction *reduction = &findings->reduction;
    print_heading("Reproducer");
    print_line("  %" PRIu64 " tokens and %" PRIu64 " calls, from %" PRIu64 " and %" PRIu64 "%s.",
               reduction->tokens_after, reduction->calls_after, reduction->tokens_before,
               reduction->calls_before, reduction->finished ? "" : "; triage again to go on");
    print_export_checks(&findings->checks, "  ");
}

static void print_findings(const struct report *report, const struct findings *findings)
{
    print_line("Cause  %s", findings->diagnosis.cause);
    print_line("Blame  %s", blame_names[findings->diagnosis.blame]);
    if (findings->twin)
        print_line("From   report %s, which is the same crash", findings->twin->id);
    print_evidence(&findings->diagnosis);

    print_devices(report, findings);
    if (findings->reproducer)
        print_reduction(findings);
    print_line("\nNext: crashtool export %s --format mail", report->id);
}

static struct error *run_triage(struct invocation *invocation)
{
    if (!(time_limit >= 0))
        return error_new(ERROR_USAGE, "--time-limit takes a positive number");

    AUTO(report) report = NULL;
    TRY(invocation_load_report(invocation, &report));

    SCOPED(findings) findings = {0};
    if (reproducer) {
        TRY(triage_reproducer(invocation->db, report, print_step, &findings));
    } else {
        struct triage_options chosen = {
            .again = again,
            .skip_experiments = no_experiments,
            .skip_minimizing = no_minimize,
            .time_limit = time_limit,
            .listener = print_step,
            .make_stop_flag = stop_on_interrupt,
        };
        TRY(triage_run(invocation->db, report, &chosen));
        TRY(db_load_known_findings(invocation->db, report, &findings));
    }

    if (invocation->json)
        print_json(findings_to_json(report, &findings));
    else
        print_findings(report, &findings);
    return NULL;
}

const struct verb verb_triage = {
    .name = "triage",
    .arguments = "ID",
    .summary = "replay on all devices, name the cause and the blame, and minimize",
    .details =
        "Each result is stored as it comes, so a triage that was cut off goes on where it "
        "stopped, and a second one only replays on devices that are new. The blame is "
        "`application` only with a shown violation of OpenCL's rules, `driver` only with "
        "evidence that points at it while another implementation passes, and else `unknown`.",
    .example = "crashtool triage last",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 1,
    .has_json = true,
    .run = run_triage,
};
