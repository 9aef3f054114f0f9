#include "cli/findings_output.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/sandbox_option.h"
#include "core/trace/api_model.h"
#include "triage/device_table.h"

enum {
    EXIT_REPRODUCED = 1,
    EXIT_CANNOT_TELL = 125, /* `git bisect run` skips the commit */
};

static char *device_name;
static gboolean all_devices;
static int runs;
static char *source_file;
static char *build_options;
static char **environment;
static gboolean guard_pages;
static gboolean reproducer;
static gboolean store;
static double timeout;

static const GOptionEntry options[] = {
    OPTION_TEXT("device", 'd', &device_name, "NAME",
                "on this device, not the one most like the report's"),
    OPTION_FLAG("all-devices", 'a', &all_devices, "on every device"),
    OPTION_INT("runs", 0, &runs, "N", "exactly N times on each"),
    OPTION_TEXT("source", 0, &source_file, "FILE", "with this source for the faulting program"),
    OPTION_TEXT("build-options", 0, &build_options, "OPTIONS", "add these to every build"),
    OPTION_TEXTS("env", 0, &environment, "NAME=VALUE", "set this for the driver; may be repeated"),
    OPTION_FLAG("guard-pages", 0, &guard_pages, "end every buffer at an inaccessible page"),
    OPTION_FLAG("reproducer", 0, &reproducer, "replay what `minimize` left"),
    OPTION_FLAG("store", 0, &store, "store the outcomes, though an option changed the replay"),
    OPTION_SECONDS("timeout", 0, &timeout, "take this long without progress for a hang"),
    OPTION_NO_SANDBOX,
    OPTIONS_END,
};

static struct error *find_devices(const struct report *report, struct device_list *list)
{
    if (!all_devices)
        return device_choose(device_name, &report->device, list_add(&list->devices));

    SCOPED(device_list) all = {0};
    TRY(devices_for(report, &all));
    FOR_EACH (device, all.devices) {
        if (device->problem)
            print_notice("leaving out %s: %s", device->name, device->problem);
        else
            *list_add(&list->devices) = TAKE(*device);
    }
    if (list->devices.count == 0)
        return error_new(ERROR_NOT_FOUND, "no %s driver here has a device; see `crashtool devices`",
                         api_models[report->device.api]->name);
    return NULL;
}

static int exit_status_of(const struct replay_table *replays)
{
    int status = EXIT_SUCCESS;
    FOR_EACH (row, replays->rows) {
        if (row->outcome == OUTCOME_REPRODUCED)
            return EXIT_REPRODUCED;
        if (row->outcome != OUTCOME_PASSED)
            status = EXIT_CANNOT_TELL;
    }
    return status;
}

static struct error *make_plan(struct invocation *invocation, const struct report *report,
                               struct replay_plan *plan)
{
    struct replay_changes changes = {
        .source_file = source_file,
        .build_options = build_options,
        .environment = (const char *const *)environment,
        .guard_buffers = guard_pages,
        .use_reproducer = reproducer,
        .timeout = timeout,
    };
    TRY(replay_plan_make(invocation->db, report, &changes, plan));

    if (store)
        plan->is_changed = false;
    plan->options.cancel = stop_on_interrupt();
    return NULL;
}

static struct error *run_replay(struct invocation *invocation)
{
    if (device_name && all_devices)
        return error_new(ERROR_USAGE, "give --device or --all-devices, not both");
    if (runs < 0 || !(timeout >= 0))
        return error_new(ERROR_USAGE, "--runs and --timeout take a positive number");

    AUTO(report) report = NULL;
    TRY(invocation_load_report(invocation, &report));
    SCOPED(replay_plan) plan = {0};
    TRY(make_plan(invocation, report, &plan));
    SCOPED(device_list) list = {0};
    TRY(find_devices(report, &list));

    SCOPED(replay_table) replays = {0};
    FOR_EACH (device, list.devices) {
        print_notice("replaying %s on %s", report->id, device->name);
        TRY(device_table_add(invocation->db, &plan, device, runs, &replays));
    }

    if (invocation->json)
        print_json(shape_list_to_json(&replay_shape, &replays.rows, EVERY_FIELD));
    else
        print_replay_table(&replays, "");
    invocation->exit_status = exit_status_of(&replays);
    return NULL;
}

const struct verb verb_replay = {
    .name = "replay",
    .arguments = "ID",
    .summary = "run a report's calls again, without the application",
    .details =
        "Exits with 1 if any device reproduced the fault, 0 if all passed, and 125 otherwise, "
        "so that `git bisect run` can drive it. A fault that may depend on timing is tried "
        "several times. The outcomes are stored with the report, unless an option changed "
        "what was replayed.",
    .example = "crashtool replay last --all-devices",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 1,
    .has_json = true,
    .error_status = EXIT_CANNOT_TELL,
    .run = run_replay,
};
