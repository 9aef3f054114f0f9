#include "diagnosis/experiments.h"

#include "api/opencl/table/calls.h"
#include "diagnosis/objects.h"
#include "diagnosis/runs/trials.h"

/* Each changes the trace or the options, and gives false where it would change nothing. */
typedef bool experiment_setup(const struct diagnosis_context *context, struct trace *trace,
                              struct replay_options *options);

static bool disable_optimization(const struct diagnosis_context *context, struct trace *trace,
                                 struct replay_options *options)
{
    options->build_options = "-cl-opt-disable";
    return has_call(trace, EFFECT_LAUNCH) ||
           (context->call && call_has(context->call, EFFECT_BUILD));
}

static bool shrink_groups(const struct diagnosis_context *context, struct trace *trace,
                          G_GNUC_UNUSED struct replay_options *options)
{
    static const uint64_t ones[MAX_DIMENSIONS] = {1, 1, 1};
    bool is_changed = false;

    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        if (call->id != CALL_clEnqueueNDRangeKernel ||
            (is_about_launch(context) &&
             call->arguments[clEnqueueNDRangeKernel_kernel].object != context->launch.kernel))
            continue;

        uint64_t dimensions = call->arguments[clEnqueueNDRangeKernel_dimensions].number;
        struct value single = value_sizes(ones, MIN(dimensions, MAX_DIMENSIONS));
        is_changed |= !value_equal(&single, &call->arguments[clEnqueueNDRangeKernel_local]);
        value_replace(&trace_edit_call(trace, i)->arguments[clEnqueueNDRangeKernel_local], single);
    }
    return is_changed;
}

static bool use_one_driver_thread(const struct diagnosis_context *context, struct trace *trace,
                                  struct replay_options *options)
{
    static const struct {
        const char *driver;
        const char *settings[3];
    } drivers[] = {
        {"PoCL", {"POCL_MAX_PTHREAD_COUNT=1", "POCL_CPU_MAX_CU_COUNT=1"}},
        {"Intel", {"CL_CONFIG_CPU_TBB_NUM_WORKERS=1", "DPCPP_CPU_NUM_CUS=1"}},
        {"Rusticl", {"LP_NUM_THREADS=1"}},
        {"Oclgrind", {"OCLGRIND_NUM_THREADS=1"}},
    };

    const struct device_info *device = &context->device->info;
    bool is_gpu = g_strcmp0(device->type, "gpu") == 0 && !device_is_checker(context->device);
    for (size_t i = 0; i < G_N_ELEMENTS(drivers) && !is_gpu; i++) {
        if (g_strcmp0(driver_name(device), drivers[i].driver) == 0)
            options->environment = drivers[i].settings;
    }
    return options->environment && has_call(trace, EFFECT_ENQUEUE);
}

static const struct {
    const char *change;
    experiment_setup *set_up;
} experiments[] = {
    {"-cl-opt-disable", disable_optimization},
    {"local size 1", shrink_groups},
    {"one driver thread", use_one_driver_thread},
};

static bool has_experiment(const struct diagnosis *diagnosis, const char *change)
{
    FOR_EACH (experiment, diagnosis->experiments) {
        if (g_strcmp0(experiment->change, change) == 0)
            return true;
    }
    return false;
}

bool run_next_experiment(struct diagnosis_context *context, struct diagnosis *diagnosis)
{
    if (!context->row || context->fault->place == PLACE_REJECTED_CALL)
        return false;

    for (size_t i = 0; i < G_N_ELEMENTS(experiments); i++) {
        AUTO(trace) trace = trace_copy(context->trace);
        struct replay_options options = replay_options_for(context->report);
        if (has_experiment(diagnosis, experiments[i].change) ||
            !experiments[i].set_up(context, trace, &options))
            continue;

        enum outcome outcome = replay_changed(context, trace, &options, experiments[i].change);
        *list_add(&diagnosis->experiments) =
            (struct experiment){g_strdup(experiments[i].change), outcome};
        return true;
    }
    return false;
}
