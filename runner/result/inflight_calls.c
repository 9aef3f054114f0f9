#include "runner/result/inflight_calls.h"

static const struct call *call_of_step(const struct script_builder *builder, size_t step)
{
    uint32_t index = builder->script.origins.items[step].call;
    return index == NO_CALL ? NULL : builder->trace->calls.items[index];
}

static bool is_accepted_launch(const struct call *call, const struct step_result *result)
{
    return call && call_has(call, EFFECT_LAUNCH) && result->state != STEP_WAITING &&
           !result->status;
}

static size_t first_device_fault(const struct script_builder *builder,
                                 const struct step_result *results)
{
    bool has_launched = false;
    for (size_t step = 0; step < builder->script.steps.count; step++) {
        const struct call *call = call_of_step(builder, step);
        has_launched |= is_accepted_launch(call, &results[step]);
        if (has_launched && results[step].status &&
            device_replay(builder->device)->is_device_fault(builder, call, results[step].status))
            return step;
    }
    return builder->script.steps.count;
}

int device_fault_status(const struct script_builder *builder, const struct step_result *results)
{
    size_t step = first_device_fault(builder, results);
    return step < builder->script.steps.count ? results[step].status : 0;
}

/* By the calls' indices: the waits that returned before step `end`, and all that ours waited for.
 */
static bool *calls_seen_over(const struct script_builder *builder,
                             const struct step_result *results, size_t end)
{
    bool *is_over = g_new0(bool, builder->trace->calls.count + 1);
    g_autoptr(GHashTable) finished = g_hash_table_new(NULL, NULL);
    for (size_t step = end; step-- > 0;) {
        const struct step_origin *origin = &builder->script.origins.items[step];
        const struct call *call = call_of_step(builder, step);
        if (results[step].state != STEP_ENDED || results[step].status != 0)
            continue;

        if (origin->finishes)
            g_hash_table_add(finished, GUINT_TO_POINTER(origin->finishes));
        else if (call)
            is_over[origin->call] =
                call_blocks(call) ||
                (call_has(call, EFFECT_ENQUEUE) &&
                 g_hash_table_contains(finished,
                                       GUINT_TO_POINTER(call_value(call, MEANS_QUEUE)->object)));
    }
    return is_over;
}

static void find_launches(const struct script_builder *builder, const struct step_result *results,
                          struct inflight_calls *inflight)
{
    size_t end = first_device_fault(builder, results);
    g_autofree bool *is_over = calls_seen_over(builder, results, end);
    g_autofree const struct call **waiters = model_waiters(builder->model, is_over);

    for (size_t step = 0; step < end; step++) {
        const struct call *call = call_of_step(builder, step);
        if (is_accepted_launch(call, &results[step]) &&
            !waiters[builder->script.origins.items[step].call]) {
            inflight->earliest_launch = inflight->earliest_launch ?: call;
            inflight->latest_launch = call;
        }
    }
}

struct inflight_calls inflight_calls_of(const struct script_builder *builder,
                                        const struct step_result *results, int thread_id)
{
    struct inflight_calls inflight = {.trace = builder->original};
    for (size_t step = 0; thread_id && step < builder->script.steps.count; step++) {
        const struct call *call = call_of_step(builder, step);
        if (call && results[step].thread_id == thread_id && results[step].state == STEP_BEGUN &&
            call->id != CALL_hostExit)
            inflight.in_flight = trace_call(builder->original, call->began);
    }

    find_launches(builder, results, &inflight);
    return inflight;
}

int blocked_thread(const struct script_builder *builder, const struct step_result *results)
{
    for (size_t step = builder->script.steps.count; step-- > 0;) {
        if (results[step].state == STEP_BEGUN)
            return results[step].thread_id;
    }
    return 0;
}
