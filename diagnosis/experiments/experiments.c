#include "diagnosis/experiments/experiments.h"

#include "core/edit/ranges.h"
#include "diagnosis/context/api_rules.h"
#include "diagnosis/runs/trials.h"

/* Each changes the trace or the options, and gives false where it would change nothing. */
typedef bool experiment_setup(const struct diagnosis_context *context, struct trace *trace,
                              struct replay_options *options);

static bool disable_optimization(const struct diagnosis_context *context, struct trace *trace,
                                 struct replay_options *options)
{
    options->unoptimized = true;
    return has_call(trace, EFFECT_LAUNCH) ||
           (context->call && call_has(context->call, EFFECT_BUILD));
}

static bool shrink_groups(const struct diagnosis_context *context, struct trace *trace,
                          G_GNUC_UNUSED struct replay_options *options)
{
    /* Other groups may rightly give other results. */
    if (context->fault->kind == FAULT_MISMATCH)
        return false;

    bool is_changed = false;
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        bool is_other = is_about_launch(context) &&
                        call_value(call, MEANS_KERNEL)->object != context->launch.kernel;
        if (call_has(call, EFFECT_LAUNCH) && !is_other)
            is_changed |= launch_set_group_of_one(trace_edit_call(trace, i));
    }
    return is_changed;
}

static bool use_one_driver_thread(const struct diagnosis_context *context, struct trace *trace,
                                  struct replay_options *options)
{
    options->one_thread = true;
    return device_one_thread(context->device) && has_call(trace, EFFECT_ENQUEUE);
}

static const struct {
    const char *change;
    const char *change_in_blocks; /* for an API that counts by groups, where it differs */
    experiment_setup *set_up;
} experiments[] = {
    {NULL, NULL, disable_optimization}, /* by the option of the device's compiler */
    {"local size 1", "block size 1", shrink_groups},
    {"one driver thread", NULL, use_one_driver_thread},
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
    if (!context->row || fault_is_failed_call(context->fault))
        return false;

    for (size_t i = 0; i < G_N_ELEMENTS(experiments); i++) {
        const char *change =
            experiments[i].change ?: device_replay(context->device)->unoptimized_option;
        if (api_words(context)->counts_by_group && experiments[i].change_in_blocks)
            change = experiments[i].change_in_blocks;

        AUTO(trace) trace = trace_copy(context->trace);
        struct replay_options options = options_after(context->report, diagnosis);
        if (has_experiment(diagnosis, change) || !experiments[i].set_up(context, trace, &options))
            continue;

        enum outcome outcome = replay_changed(context, trace, &options, change);
        *list_add(&diagnosis->experiments) = (struct experiment){g_strdup(change), outcome};
        return true;
    }
    return false;
}
