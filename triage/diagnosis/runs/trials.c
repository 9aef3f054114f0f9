#include "triage/diagnosis/runs/trials.h"

#include "runner/replay.h"

enum {
    EXPECTED_HITS = 4, /* of a flaky fault, in the runs that may call it gone */
    MOST_RUNS = 16,
};

static bool has_played(struct inquiry *inquiry, const struct device *device, struct error *failure)
{
    AUTO(error) error = failure;
    if (error)
        add_evidence(inquiry, "A run on %s could not be made: %s.", device->name, error->message);
    return !error;
}

bool try_play(struct inquiry *inquiry, const struct trace *trace, const struct device *device,
              const struct play_options *options, struct play_result *result)
{
    return device && has_played(inquiry, device, play(trace, device, options, result));
}

bool try_warm_play(struct inquiry *inquiry, const struct trace *trace, const struct device *device,
                   const struct play_options *options, struct play_result *result)
{
    if (!device)
        return false;

    struct player **player = &inquiry->players[device == inquiry->checker];
    if (!*player)
        *player = player_new(device);
    return has_played(inquiry, device, player_play(*player, trace, options, result));
}

static const struct play_result *take_step(struct inquiry *inquiry, const char *step,
                                           typeof(try_play) *try, const struct trace *trace,
                                           const struct device *device,
                                           const struct play_options *options)
{
    if (device && !g_hash_table_contains(inquiry->plays, step)) {
        announce(inquiry, "%s on %s", step, device->name);

        struct play_result *result = g_new0(struct play_result, 1);
        if (!try(inquiry, trace, device, options, result))
            g_clear_pointer(&result, g_free);
        g_hash_table_insert(inquiry->plays, g_strdup(step), result);
    }
    return g_hash_table_lookup(inquiry->plays, step);
}

const struct play_result *play_once(struct inquiry *inquiry, const char *step,
                                    const struct trace *trace, const struct device *device,
                                    const struct play_options *options)
{
    return take_step(inquiry, step, try_play, trace, device, options);
}

const struct play_result *warm_play_once(struct inquiry *inquiry, const char *step,
                                         const struct trace *trace, const struct device *device,
                                         const struct play_options *options)
{
    return take_step(inquiry, step, try_warm_play, trace, device, options);
}

struct play_options plain_options(const struct inquiry *inquiry)
{
    struct play_options options = play_options_for(inquiry->report);
    options.guard_buffers = false;
    options.finish_from = 0;
    return options;
}

enum outcome replay_changed(struct inquiry *inquiry, const struct trace *trace,
                            const struct play_options *options, const char *change)
{
    const struct replay *row = inquiry->row;
    if (!row)
        return OUTCOME_ERROR;

    struct replay_request request = {inquiry->report, trace, options, .runs = 1,
                                     .proof = PROOF_CURRENT};
    int most_runs = 1;
    if (row->hits < row->runs)
        most_runs = MIN(EXPECTED_HITS * row->runs / MAX(row->hits, 1), MOST_RUNS);

    announce(inquiry, "trying %s", change);
    enum outcome outcome = OUTCOME_PASSED;
    for (int run = 0; run < most_runs && outcome == OUTCOME_PASSED; run++) {
        SCOPED(replay) replay = replay_on_device(&request, inquiry->device, NULL);
        outcome = replay.outcome;
    }
    return outcome;
}

enum trial try_change(struct inquiry *inquiry, const struct trace *changed, const char *change)
{
    switch (replay_changed(inquiry, changed, NULL, change)) {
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
        bool releases = call_is(call, TRAIT_RELEASE) || call->id == CALL_clSVMFree;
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
        enum call_id id = changed->calls.items[i]->id;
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
