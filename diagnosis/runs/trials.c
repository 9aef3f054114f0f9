#include "diagnosis/runs/trials.h"

#include "runner/devices/shared_builds.h"
#include "runner/replay.h"

enum {
    EXPECTED_HITS = 4, /* of a flaky fault, in the runs that may call it gone */
    MOST_RUNS = 16,
};

static bool has_replayed(struct diagnosis_context *context, const struct device *device,
                         struct error *failure)
{
    AUTO(error) error = failure;
    if (error)
        add_evidence(context, "A run on %s could not be made: %s.", device->name, error->message);
    return !error;
}

/* An access before a buffer meets a guard page only where the buffer starts at one. */
static struct replay_options with_guards_side(const struct diagnosis_context *context,
                                              const struct replay_options *options)
{
    struct replay_options sided = *options;
    sided.guards_starts = replay_options_for(context->report).guards_starts;
    return sided;
}

bool try_replay(struct diagnosis_context *context, const struct trace *trace,
                const struct device *device, const struct replay_options *options,
                struct replay_result *result)
{
    struct replay_options sided = with_guards_side(context, options);
    return device && has_replayed(context, device, replay_once(trace, device, &sided, result));
}

bool try_warm_replay(struct diagnosis_context *context, const struct trace *trace,
                     const struct device *device, const struct replay_options *options,
                     struct replay_result *result)
{
    if (!device)
        return false;

    const char *name = device == context->checker ? "checker's worker" : "device's worker";
    struct warm_worker *worker = g_datalist_get_data(&context->kept, name);
    if (!worker) {
        worker = warm_worker_new(device);
        g_datalist_set_data_full(&context->kept, name, worker, (GDestroyNotify)warm_worker_free);
    }

    struct replay_options sided = with_guards_side(context, options);
    return has_replayed(context, device, warm_worker_replay(worker, trace, &sided, result));
}

struct step {
    bool has_result;
    struct replay_result result;
};

static void step_free(void *data)
{
    struct step *step = data;
    replay_result_clear(&step->result);
    g_free(step);
}

static GHashTable *steps_taken(struct diagnosis_context *context)
{
    GHashTable *steps = g_datalist_get_data(&context->kept, "steps");
    if (!steps) {
        steps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, step_free);
        g_datalist_set_data_full(&context->kept, "steps", steps,
                                 (GDestroyNotify)g_hash_table_unref);
    }
    return steps;
}

static const struct replay_result *take_step(struct diagnosis_context *context, const char *name,
                                             typeof(try_replay) *try, const struct trace *trace,
                                             const struct device *device,
                                             const struct replay_options *options)
{
    struct step *step = g_hash_table_lookup(steps_taken(context), name);
    if (device && !step) {
        announce(context, "%s on %s", name, device->name);
        step = g_new0(struct step, 1);
        step->has_result = try(context, trace, device, options, &step->result);
        g_hash_table_insert(steps_taken(context), g_strdup(name), step);
    }
    return step && step->has_result ? &step->result : NULL;
}

const struct replay_result *replay_step(struct diagnosis_context *context, const char *step,
                                        const struct trace *trace, const struct device *device,
                                        const struct replay_options *options)
{
    return take_step(context, step, try_replay, trace, device, options);
}

const struct replay_result *warm_replay_step(struct diagnosis_context *context, const char *step,
                                             const struct trace *trace, const struct device *device,
                                             const struct replay_options *options)
{
    return take_step(context, step, try_warm_replay, trace, device, options);
}

const struct replay_result *built_replay_step(struct diagnosis_context *context, const char *step,
                                              const struct trace *trace,
                                              const struct replay_options *options)
{
    if (!builds_are_shared())
        return warm_replay_step(context, step, trace, context->device, options);

    /* As in a warm worker, work-groups then run in order. */
    struct replay_options ordered = *options;
    ordered.one_thread = true;
    return replay_step(context, step, trace, context->device, &ordered);
}

struct replay_options options_after(const struct report *report, const struct diagnosis *diagnosis)
{
    struct replay_options options = replay_options_for(report);
    if (diagnosis->blame == BLAME_APPLICATION && report->fault.place == PLACE_KERNEL)
        options.final_hang_timeout = KNOWN_HANG_SECONDS;
    return options;
}

struct replay_options plain_options(const struct diagnosis_context *context)
{
    struct replay_options options = replay_options_for(context->report);
    options.guard_buffers = false;
    options.finish_from = 0;

    /* A program that ran on the checker itself was forgiven nothing. */
    options.forgives |= !device_is_checker(
        &(struct device){.api = context->report->device.api, .info = context->report->device});
    return options;
}

enum outcome replay_changed(struct diagnosis_context *context, const struct trace *trace,
                            const struct replay_options *options, const char *change)
{
    const struct replay *row = context->row;
    if (!row)
        return OUTCOME_ERROR;

    struct replay_request request = {context->report, trace, options, .runs = 1,
                                     .proof = PROOF_CURRENT};
    int most_runs = 1;
    if (row->hits < row->runs)
        most_runs = MIN(EXPECTED_HITS * row->runs / MAX(row->hits, 1), MOST_RUNS);

    announce(context, "trying %s", change);
    enum outcome outcome = OUTCOME_PASSED;
    for (int run = 0; run < most_runs && outcome == OUTCOME_PASSED; run++) {
        SCOPED(replay) replay = replay_on_device(&request, context->device, NULL);
        outcome = replay.outcome;
    }
    return outcome;
}

enum trial try_change(struct diagnosis_context *context, const struct trace *changed,
                      const char *change)
{
    switch (replay_changed(context, changed, NULL, change)) {
    case OUTCOME_PASSED:
        return TRIAL_CURED;
    case OUTCOME_REPRODUCED:
        return TRIAL_UNCHANGED;
    default:
        return TRIAL_UNDECIDED;
    }
}

enum trial try_one_thread(struct diagnosis_context *context)
{
    AUTO(trace) serial = trace_copy(context->trace);
    trace_use_one_thread(serial);
    return try_change(context, serial, "with all calls on one thread");
}
