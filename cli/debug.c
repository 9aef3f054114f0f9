#include "cli/output.h"
#include "cli/sandbox_option.h"
#include "db/findings.h"
#include "db/reports.h"
#include "runner/debugger/debugger.h"
#include "triage/device_table.h"

static char *device_name;
static struct debug_stop stop;
static gboolean reproducer;

static gboolean take_break(G_GNUC_UNUSED const char *name, const char *kernel,
                           G_GNUC_UNUSED void *context, G_GNUC_UNUSED GError **error)
{
    static char *kept;
    g_free(kept);
    kept = g_strdup(kernel);
    stop = (struct debug_stop){true, kept};
    return TRUE;
}

static const GOptionEntry options[] = {
    {"break", 'b', G_OPTION_FLAG_OPTIONAL_ARG | G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK,
     take_break, "stop on the first line of this kernel, or of the one at fault", "[KERNEL]"},
    OPTION_TEXT("device", 'd', &device_name, "NAME",
                "on this device, not the CPU most like the report's"),
    OPTION_FLAG("reproducer", 0, &reproducer, "debug what `minimize` left"),
    OPTION_NO_SANDBOX,
    OPTIONS_END,
};

static struct error *run_debug(struct invocation *invocation)
{
    /* In `debug --break ID`, the word is no kernel's name. */
    bool has_id = invocation->count > 0 && invocation->arguments[0][0] != '-';
    const char *id = has_id ? invocation->arguments[0] : g_steal_pointer(&stop.kernel);
    if (!id)
        return error_new(ERROR_USAGE, "usage: crashtool debug ID [-- GDB-ARGUMENT...]");

    g_autofree char *whole_id = NULL;
    AUTO(report) report = NULL;
    TRY(invocation_open_db(invocation));
    TRY(db_resolve_report(invocation->db, id, &whole_id));
    TRY(db_load_report(invocation->db, whole_id, &report));
    SCOPED(replay_plan) replay = {0};
    TRY(replay_plan_make(invocation->db, report,
                         &(struct replay_changes){.use_reproducer = reproducer}, &replay));

    SCOPED(device) device = {0};
    TRY(debugger_choose_device(device_name, report, stop.is_at_entry, &device));
    print_notice("replaying %s on %s", report->id, device.name);

    SCOPED(debug_plan) plan = {0};
    TRY(debug_plan_make(report, replay.trace ?: report->trace, &device, stop, &plan));
    SCOPED(findings) findings = {0};
    TRY(db_load_findings(invocation->db, report->id, &findings));
    if (!reproducer && !findings.diagnosis.file && findings.diagnosis.call_number == plan.launch)
        plan.line = findings.diagnosis.line;
    if (plan.caveat)
        print_notice("%s", plan.caveat);
    return debugger_run(&plan, invocation->arguments + has_id, &invocation->exit_status);
}

const struct verb verb_debug = {
    .name = "debug",
    .arguments = "ID [-- GDB-ARGUMENT...]",
    .summary = "open gdb on the replay, stopped at the fault",
    .details =
        "For a fault in a kernel, the program is rebuilt with debug information and gdb "
        "stops at the faulting line, with the source listed and the arguments printable. "
        "On an NVIDIA GPU it is cuda-gdb. gdb's own arguments take effect once it has stopped.",
    .example = "crashtool debug last -- -batch -ex 'info args'",
    .options = options,
    .most_arguments = ANY_NUMBER,
    .run = run_debug,
};
