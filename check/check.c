#include "check/check.h"

#include <inttypes.h>

#include "check/alone.h"
#include "check/arrays.h"
#include "check/guard_faults.h"
#include "check/misuses.h"
#include "check/samples.h"
#include "check/whole.h"
#include "runner/apis/checker.h"
#include "runner/replay.h"

/* Guard pages work on a processor; a driver like the program's own computes as that did. */
static int rank_for_guards(const struct device *device, const struct device_info *captured)
{
    if (device->problem)
        return 0;
    if (device_is_checker(device))
        return 1;

    bool is_alike = g_strcmp0(driver_name(&device->info), driver_name(captured)) == 0;
    return 2 + (device->origin == DEVICE_SYSTEM) + 2 * is_alike +
           4 * device_has_driver(device, captured) + 8 * device_is_processor(device);
}

static const struct device *choose_for_guards(const struct device_list *devices,
                                              const struct device_info *captured)
{
    const struct device *best = NULL;
    FOR_EACH (device, devices->devices) {
        if (rank_for_guards(device, captured) > (best ? rank_for_guards(best, captured) : 0))
            best = device;
    }
    return best;
}

static void announce_on(step_listener *listener, const char *step, const struct device *device)
{
    g_autofree char *line = g_strdup_printf("%s on %s", step, device->name);
    listener(line);
}

static void check_missed_guards(struct kernel_check *check)
{
    FOR_EACH (launch, check->plan->launches) {
        AUTO(trace) alone = guard_run_missed(check->guards, launch->call)
                                ? launch_alone(check->plan, check->skeleton, launch)
                                : NULL;
        if (alone)
            guard_run_alone(check->guards, alone, launch->call);
    }
}

static void name_devices(struct coverage *coverage, const struct device *guarding,
                         const struct device *checker)
{
    if (!coverage->device && device_is_processor(guarding) && !device_is_checker(guarding))
        coverage->device = driver_label(&guarding->info);
    if (!coverage->checker && checker)
        coverage->checker = driver_label(&checker->info);
    if (!checker)
        coverage_add_gap(coverage, NULL, "all that needs the checker, which is not installed");
}

static struct error *check_kernels(const struct report *run, struct launch_plan *plan,
                                   const struct check_options *options, struct check_result *result)
{
    SCOPED(device_list) devices = {0};
    TRY(replay_check(run));
    TRY(devices_for(run, &devices));
    const struct device *device = choose_for_guards(&devices, &run->device);
    if (!device)
        return error_new(ERROR_NOT_FOUND, "no driver here has a device; see `crashtool devices`");

    const struct device *checker = devices_checker(&devices);
    if (checker && api_checkers[checker->api]->faults_like_a_device) {
        announce_on(options->listener, "checking every launch", checker);
        result->coverage.whole_checker =
            result->coverage.whole_checker ?: driver_label(&checker->info);
        result->coverage.item_word = api_models[checker->api]->words.item;
        check_whole(&(struct whole_check){run, checker, device == checker ? NULL : device, plan,
                                          options->patience, result});
        return NULL;
    }

    name_devices(&result->coverage, device, checker);
    announce_on(options->listener, "replaying with guard pages", device);
    SCOPED(guard_run) guards = {run, device, .plan = plan, .coverage = &result->coverage};
    guard_run_whole(&guards);

    AUTO(trace) skeleton = plan_skeleton(plan);
    struct kernel_check check = {run, &devices, checker, plan, skeleton, &guards, result};
    check_missed_guards(&check);
    if (checker) {
        announce_on(options->listener, "checking work-groups", checker);
        check_samples(&check, options->patience);
        check_arrays(&check);
    }
    explain_guard_faults(&check);
    return NULL;
}

struct error *check_run(const struct report *run, const struct check_options *options,
                        struct check_result *result)
{
    struct coverage *coverage = &result->coverage;
    if (run->trace->calls.count == 0)
        return replay_check(run);
    if (run->trace->calls_before > 0) {
        coverage->is_cut_short = true;
        coverage_add_gap(coverage, NULL,
                         "the first %" PRIu64 " calls, which the recording had no room for; raise "
                         "CRASHTOOL_BUDGET",
                         run->trace->calls_before);
    }

    find_misuses(run, &result->findings);

    AUTO(model) model = model_new(run->trace);
    SCOPED(launch_plan) plan = launch_plan_new(model, coverage);
    return plan.launches.count > 0 ? check_kernels(run, &plan, options, result) : NULL;
}
