#include "cli/output.h"
#include "cli/sandbox_option.h"
#include "runner/debugger/debugger.h"
#include "triage/device_table.h"

static char *device_name;
static gboolean breaks_at_entry;
static gboolean reproducer;

static const GOptionEntry options[] = {
    OPTION_FLAG("break", 'b', &breaks_at_entry,
                "stop at the entry of the kernel, not at the fault"),
    OPTION_TEXT("device", 'd', &device_name, "NAME",
                "on this device, not the CPU most like the report's"),
    OPTION_FLAG("reproducer", 0, &reproducer, "debug what `minimize` left"),
    OPTION_NO_SANDBOX,
    OPTIONS_END,
};

static struct error *run_debug(struct invocation *invocation)
{
    AUTO(report) report = NULL;
    TRY(invocation_load_report(invocation, &report));
    SCOPED(replay_plan) replay = {0};
    TRY(replay_plan_make(invocation->db, report,
                         &(struct replay_changes){.use_reproducer = reproducer}, &replay));

    SCOPED(device) device = {0};
    TRY(debugger_choose_device(device_name, report, &device));
    print_notice("replaying %s on %s", report->id, device.name);

    SCOPED(debug_plan) plan = {0};
    TRY(debug_plan_make(report, replay.trace ?: report->trace, &device, breaks_at_entry, &plan));
    if (plan.caveat)
        print_notice("%s", plan.caveat);
    return debugger_run(&plan, invocation->arguments + 1, &invocation->exit_status);
}

const struct verb verb_debug = {
    .name = "debug",
    .arguments = "ID [-- GDB-ARGUMENT...]",
    .summary = "open gdb on the replay, stopped at the fault",
    .details = "For a fault in a kernel, the program is rebuilt with debug information and gdb "
               "stops at the faulting line, with the source listed and the arguments printable. "
               "gdb's own arguments take effect once it has stopped.",
    .example = "crashtool debug last -- -batch -ex 'info args'",
    .options = options,
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .run = run_debug,
};
