#include "diagnosis/runs/trials.h"

#include "api/opencl/table/calls.h"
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

bool try_replay(struct diagnosis_context *context, const struct trace *trace,
                const struct device *device, const struct replay_options *options,
                struct replay_result *result)
{
    return device && has_replayed(context, device, replay_once(trace, device, options, result));
}

bool try_warm_replay(struct diagnosis_context *context, const struct trace *trace,
                     const struct device *device, const struct replay_options *options,
                     struct replay_result *result)
{
    if (!device)
        return false;

    struct warm_worker **worker = &context->workers[device == context->checker];
    if (!*worker)
        *worker = warm_worker_new(device);
    return has_replayed(context, device, warm_worker_replay(*worker, trace, options, result));
}

static const struct replay_result *take_step(struct diagnosis_context *context, const char *step,
                                             typeof(try_replay) *try, const struct trace *trace,
                                             const struct device *device,
                                             const struct replay_options *options)
{
    if (device && !g_hash_table_contains(context->replays_made, step)) {
        announce(context, "%s on %s", step, device->name);

        struct replay_result *result = g_new0(struct replay_result, 1);
        if (!try(context, trace, device, options, result))
            g_clear_pointer(&result, g_free);
        g_hash_table_insert(context->replays_made, g_strdup(step), result);
    }
    return g_hash_table_lookup(context->replays_made, step);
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

struct replay_options plain_options(const struct diagnosis_context *context)
{
    struct replay_options options = replay_options_for(context->report);
    options.guard_buffers = false;
    options.finish_from = 0;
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

struct trace *trace_without_releases(const struct trace *trace, uint32_t object)
{
    g_autofree bool *is_kept = g_new(bool, trace->calls.count + 1);
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        bool releases = call_has(call, EFFECT_RELEASE) || call->id == CALL_clSVMFree;
        is_kept[i] = !releases || !call_uses(call, object);
    }

    struct trace *changed = trace_copy(trace);
    trace_keep_calls(changed, is_kept);
    return changed;
}

struct trace *trace_on_one_thread(const struct trace *trace)
{
    struct trace *changed = trace_copy(trace);
    for (size_t i = 0; i < changed->calls.count; i++) {
        if (changed->calls.items[i]->thread != 0 && !changed->calls.items[i]->callback)
            trace_edit_call(changed, i)->thread = 0;
    }
    return changed;
}

struct trace *trace_with_grown_buffers(const struct trace *trace, uint64_t first, uint64_t step)
{
    struct trace *changed = trace_copy(trace);
    uint64_t growth = first;

    for (size_t i = 0; i < changed->calls.count; i++) {
        call_id id = changed->calls.items[i]->id;
        struct object *made = trace_object(changed, changed->calls.items[i]->result.object);
        if (!made || (id != CALL_clCreateBuffer && id != CALL_clSVMAlloc))
            continue;

        growth += step;
        made->size += growth;
        struct call *maker = trace_edit_call(changed, i);
        maker->arguments[api_find_parameter(id, "size")].number += growth;
        if (id == CALL_clSVMAlloc)
            continue;

        struct value *data = &maker->arguments[clCreateBuffer_host_ptr];
        struct object *region = trace_object(changed, data->object);
        if (region) {
            data->size += growth;
            region->size += growth;
        }
    }
    return changed;
}

struct trace *trace_with_prelude(const struct trace *trace, uint32_t program, const char *prelude)
{
    struct trace *changed = trace_copy(trace);
    SCOPED(source) source = program_source(trace, program);
    if (source.text) {
        g_autofree char *text = g_strconcat(prelude, "#line 1" LINE_KEPT, source.text, NULL);
        program_set_source(changed, program, text);
    }
    return changed;
}
