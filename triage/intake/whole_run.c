#include "triage/intake/whole_run.h"

#include "collector/supervisor/supervisor.h"
#include "runner/devices/program_device.h"

static void keep_run(struct report *report, const char *crash, void *context)
{
    struct whole_run *run = context;
    if (crash)
        string_list_add(&run->crashes, "%s", crash);
    report->trusted = true;
    *list_add(&run->reports) = report;
}

struct error *whole_run_record(const struct whole_run_request *request, struct whole_run *run)
{
    SCOPED(string_list) settings = {0};
    if (request->device)
        TRY(program_device_settings(request->device, true, &settings));

    struct supervision supervision = {
        .settings = settings,
        .command = request->command,
        .exact = true,
        .tell = request->tell,
        .output_to_stderr = request->output_to_stderr,
        .keep_run = keep_run,
        .context = run,
    };
    return supervise(&supervision, &run->status);
}

void whole_run_clear(struct whole_run *run)
{
    FOR_EACH (report, run->reports)
        report_free(*report);
    g_free(run->reports.items);
    string_list_clear(&run->crashes);
}
