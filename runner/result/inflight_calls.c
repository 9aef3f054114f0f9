#include "runner/result/inflight_calls.h"

#include "api/opencl/table/device_fault.h"
#include "api/opencl/table/types.h"

/* By the index of a queue or an event among the trace's objects. */
struct queue_state {
    bool is_out_of_order;
    size_t complete_before;    /* its commands of earlier steps are complete */
    struct queue_state *owner; /* of an event: its queue */
    size_t step;               /* of an event: its command */
};

static const struct call *call_of_step(const struct staging *staging, size_t step)
{
    uint32_t index = staging->script.origins.items[step].call;
    return index == NO_CALL ? NULL : staging->trace->calls.items[index];
}

static struct queue_state *state_of(const struct staging *staging, struct queue_state *states,
                                    uint32_t object)
{
    const struct staged_object *staged = staging_object(staging, object);
    return &states[staged ? staged - staging->objects.items + 1 : 0];
}

static void note_complete(const struct queue_state *event)
{
    if (event->owner && !event->owner->is_out_of_order)
        event->owner->complete_before = MAX(event->owner->complete_before, event->step + 1);
}

static void note_call(const struct staging *staging, struct queue_state *states,
                      const struct call *call, size_t step)
{
    if (call_api(call)->result_kind == OBJECT_QUEUE)
        state_of(staging, states, call->result.object)->is_out_of_order =
            call_makes_out_of_order_queue(call);

    if (call_has(call, EFFECT_ENQUEUE)) {
        struct queue_state command = {
            .owner = state_of(staging, states, call->arguments[0].object),
            .step = step,
        };
        if (call_argument(call, "event")->object)
            *state_of(staging, states, call_argument(call, "event")->object) = command;
        if (call_blocks(call))
            note_complete(&command);
    } else if (call->id == CALL_clFinish) {
        state_of(staging, states, call->arguments[0].object)->complete_before = step;
    } else if (call->id == CALL_hostPoll) {
        note_complete(state_of(staging, states, call->arguments[hostPoll_event].object));
    } else if (call->id == CALL_clWaitForEvents) {
        FOR_EACH (event, call->arguments[clWaitForEvents_wait_list].list)
            note_complete(state_of(staging, states, event->object));
    }
}

static bool is_accepted_launch(const struct call *call, const struct step_result *result)
{
    return call && call_has(call, EFFECT_LAUNCH) && result->state != STEP_WAITING &&
           !result->status;
}

static size_t first_device_fault(const struct staging *staging, const struct step_result *results)
{
    bool has_launched = false;
    bool has_failed_event = false;
    for (size_t step = 0; step < staging->script.steps.count; step++) {
        const struct call *call = call_of_step(staging, step);
        has_launched |= is_accepted_launch(call, &results[step]);
        has_failed_event |= call && call->id == CALL_clSetUserEventStatus &&
                            call->arguments[clSetUserEventStatus_state].number != CL_COMPLETE;

        int status = results[step].status;
        if (!status || !has_launched || (has_failed_event && status == STATUS_AWAITED_EVENT_FAILED))
            continue;

        const struct value *queue = call ? call_value(call, MEANS_QUEUE) : NULL;
        bool has_live_queue = !queue || status != STATUS_INVALID_QUEUE ||
                              (queue->kind == VALUE_OBJECT &&
                               !trace_last_release(staging->trace, queue->object, call->began));
        if (status_is_device_fault(status, !call || call_blocks(call)) && has_live_queue)
            return step;
    }
    return staging->script.steps.count;
}

int device_fault_status(const struct staging *staging, const struct step_result *results)
{
    size_t step = first_device_fault(staging, results);
    return step < staging->script.steps.count ? results[step].status : 0;
}

static void find_launches(const struct staging *staging, const struct step_result *results,
                          struct fault_witness *witness)
{
    size_t end = first_device_fault(staging, results);
    g_autofree struct queue_state *states = g_new0(struct queue_state, staging->objects.count + 1);
    for (size_t step = 0; step < end; step++) {
        if (results[step].state != STEP_ENDED || results[step].status != 0)
            continue;

        uint32_t finished = staging->script.origins.items[step].finishes;
        if (finished)
            state_of(staging, states, finished)->complete_before = step;
        else if (call_of_step(staging, step))
            note_call(staging, states, call_of_step(staging, step), step);
    }

    for (size_t step = 0; step < end; step++) {
        const struct call *call = call_of_step(staging, step);
        if (is_accepted_launch(call, &results[step]) &&
            step >= state_of(staging, states, call->arguments[0].object)->complete_before) {
            witness->earliest_launch = witness->earliest_launch ?: call;
            witness->latest_launch = call;
        }
    }
}

struct fault_witness witness_of_replay(const struct staging *staging,
                                       const struct step_result *results, int thread_id)
{
    struct fault_witness witness = {.trace = staging->trace};
    for (size_t step = 0; thread_id && step < staging->script.steps.count; step++) {
        const struct call *call = call_of_step(staging, step);
        if (call && results[step].thread_id == thread_id && results[step].state == STEP_BEGUN &&
            call->id != CALL_hostExit)
            witness.in_flight = call;
    }

    find_launches(staging, results, &witness);
    return witness;
}

int blocked_thread(const struct staging *staging, const struct step_result *results)
{
    for (size_t step = staging->script.steps.count; step-- > 0;) {
        if (results[step].state == STEP_BEGUN)
            return results[step].thread_id;
    }
    return 0;
}
