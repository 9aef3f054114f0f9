#include "collector/handler/reader/window.h"

#include "api/opencl/table/types.h"

/* What is known of a queue or an event. */
struct fact {
    bool out_of_order;
    bool prompt;   /* a command with no callback yet has not finished */
    bool finished; /* an event; or, walking backwards, all earlier commands of a queue */
    bool stuck;    /* walking forwards, a watched command of the queue has not finished */
};

struct facts {
    struct fact *by_object;
    size_t count;
};

static struct fact *fact_of(const struct facts *facts, const struct value *value)
{
    return &facts->by_object[value->object < facts->count ? value->object : 0];
}

static bool is_prompt(const struct reading *reading, const struct call *maker)
{
    const struct journal_device *device =
        reading_device(reading, call_argument(maker, "device")->object);
    return device && device->calls_back_at_once;
}

static void describe_queues(const struct reading *reading, const struct facts *facts)
{
    FOR_EACH (step, reading->steps) {
        const struct call *call = step->call;
        if (call_api(call)->result_kind == OBJECT_QUEUE) {
            struct fact *queue = fact_of(facts, &call->result);
            queue->out_of_order = call_makes_out_of_order_queue(call);
            queue->prompt = is_prompt(reading, call);
        } else if (call->id == CALL_clSetCommandQueueProperty && call->status == 0) {
            fact_of(facts, &call->arguments[0])->out_of_order = true;
        }
    }
}

static void finish_awaited(const struct facts *facts, const struct call *call)
{
    FOR_EACH (event, call_value(call, MEANS_WAIT_LIST)->list)
        fact_of(facts, event)->finished = true;
}

static bool orders_all_before(const struct call *call)
{
    return call->id == CALL_clEnqueueMarker || ((call->id == CALL_clEnqueueMarkerWithWaitList ||
                                                 call->id == CALL_clEnqueueBarrierWithWaitList) &&
                                                call_value(call, MEANS_WAIT_LIST)->list.count == 0);
}

static void judge_command(const struct facts *facts, struct step *step)
{
    const struct call *call = step->call;
    struct fact *queue = fact_of(facts, &call->arguments[0]);
    if (queue->finished && call->ended && !call_value(call, MEANS_WAIT_LIST)->list.count)
        return;

    const struct value *event = call_argument(call, "event");
    step->outstanding = !(call->ended && (queue->finished || step->completed || call_blocks(call) ||
                                          (event->object && fact_of(facts, event)->finished)));
    if (!step->outstanding) {
        queue->finished |= !queue->out_of_order || orders_all_before(call);
        finish_awaited(facts, call);
    }
}

static void mark_outstanding(struct reading *reading, const struct facts *facts)
{
    for (size_t i = reading->steps.count; i-- > 0;) {
        struct step *step = &reading->steps.items[i];
        const struct call *call = step->call;
        if (call->status != 0 || call->restores)
            continue;

        /* NVIDIA's driver calls back with CL_COMPLETE for the very launch that faulted. */
        if (reading->file->journal->crash.device_status)
            step->completed = false;

        if (call_has(call, EFFECT_ENQUEUE))
            judge_command(facts, step);
        else if (call->ended && call->id == CALL_clWaitForEvents)
            finish_awaited(facts, call);
        else if (call->ended && (call->id == CALL_clFinish || call->id == CALL_hostPoll))
            fact_of(facts, &call->arguments[0])->finished = true;
    }
}

void window_find(struct reading *reading, struct fault_witness *witness)
{
    size_t count = reading->trace->objects.count + 1;
    g_autofree struct fact *by_object = g_new0(struct fact, count);
    struct facts facts = {by_object, count};
    describe_queues(reading, &facts);
    mark_outstanding(reading, &facts);

    FOR_EACH (step, reading->steps) {
        struct fact *queue = step->outstanding ? fact_of(&facts, &step->call->arguments[0]) : NULL;
        if (!queue || queue->stuck)
            continue;

        if (call_has(step->call, EFFECT_LAUNCH)) {
            witness->earliest_launch = witness->earliest_launch ?: step->call;
            witness->latest_launch = step->call;
            step->may_be_running = queue->prompt && !queue->out_of_order;
        }

        queue->stuck = step->record && (step->record->flags & RECORD_WATCHED) &&
                       !queue->out_of_order && queue->prompt;
    }
}
