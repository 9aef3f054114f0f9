#include "api/cuda/capture/streams.h"

#include "collector/recorder/calls/queries.h"
#include "collector/recorder/objects/queues.h"

/* Marks the handle of a thread's own default stream. No pointer has this bit. */
#define PER_THREAD_MARK (UINT64_C(1) << 62)

static PER_JOURNAL atomic_int open_captures;

static uint64_t own_stream(void)
{
    return PER_THREAD_MARK | this_thread->shared.number;
}

uint64_t stream_handle(const struct driver_call *call, uint64_t given)
{
    if (given == STREAM_PER_THREAD || (!given && call->entry->is_per_thread))
        return own_stream();
    return given ?: STREAM_LEGACY;
}

uint64_t stream_for_driver(uint64_t handle)
{
    if (handle & PER_THREAD_MARK)
        return handle == own_stream() ? STREAM_PER_THREAD : 0;
    return handle;
}

uint64_t stream_known(struct driver_call *call, uint64_t given)
{
    uint64_t handle = stream_handle(call, given);
    {
        LOCK_SCOPE;
        const struct live_object *known = objects_find(handle, OBJECT_QUEUE);
        bool is_default = handle == STREAM_LEGACY || (handle & PER_THREAD_MARK);
        if (known && (known->references > 0 || !is_default))
            return handle;
    }

    /* Others come from functions that have no hook, as those of green contexts do. */
    unsigned flags = 0;
    if (handle == STREAM_LEGACY)
        record_done(call, CALL_cuStreamLegacy, ROW(0), handle, 0);
    else if (DRIVER(cuStreamGetFlags, stream_for_driver(handle), &flags) == 0)
        record_done(call, CALL_cuStreamCreate, ROW(flags), handle, 0);
    return handle;
}

bool streams_capture(void)
{
    return atomic_load_explicit(&open_captures, memory_order_relaxed) > 0;
}

bool stream_captures(const struct driver_call *call, uint64_t given)
{
    int state = 0;
    if (streams_capture())
        DRIVER(cuStreamIsCapturing, stream_for_driver(stream_handle(call, given)), &state);
    return state != 0;
}

/* Just as none does while the host has an event yet to signal. */
void streams_hold_checkpoints(int change)
{
    LOCK_SCOPE;
    queues_count_user_events(change);
}

static void count_captures(int change)
{
    open_captures += change;
    streams_hold_checkpoints(change);
}

int hook_capture_begin(struct driver_call *call)
{
    count_captures(1);
    int status = forward(call);
    if (status != 0)
        count_captures(-1);
    return notice_fault(status);
}

int hook_capture_end(struct driver_call *call)
{
    bool was_capturing = stream_captures(call, call->words[0]);
    int status = forward(call);
    if (was_capturing && !stream_captures(call, call->words[0]))
        count_captures(-1);
    return notice_fault(status);
}

int hook_stream_create(struct driver_call *call)
{
    return record_around(call, CALL_cuStreamCreate, ROW((unsigned)call->words[1]));
}

int hook_stream_destroy(struct driver_call *call)
{
    return record_around(call, CALL_cuStreamDestroy, ROW(stream_known(call, call->words[0])));
}

int hook_stream_wait(struct driver_call *call)
{
    return record_around(call, CALL_cuStreamSynchronize, ROW(stream_known(call, call->words[0])));
}

static bool is_busy(uint64_t handle)
{
    LOCK_SCOPE;
    const struct live_object *stream = objects_find_live(handle, OBJECT_QUEUE);
    return stream && stream->queue.busy;
}

/* Polling until the stream is idle comes to the same as waiting for it. */
int hook_stream_query(struct driver_call *call)
{
    uint64_t stream = stream_handle(call, call->words[0]);
    int status = forward(call);
    if (status == 0 && is_busy(stream))
        record_done(call, CALL_cuStreamSynchronize, ROW(stream), 0, 0);
    return notice_fault(status);
}

/* ---- Events */

int hook_event_record(struct driver_call *call)
{
    if (stream_captures(call, call->words[1]))
        return forward(call);

    uint64_t event = call->words[0];
    return record_around(call, CALL_cuEventRecord, ROW(stream_known(call, call->words[1]), &event));
}

int hook_stream_wait_event(struct driver_call *call)
{
    int status = forward(call);
    if (status != 0 || stream_captures(call, call->words[0]))
        return notice_fault(status);

    uint64_t stream = stream_known(call, call->words[0]);
    return record_done(call, CALL_cuStreamWaitEvent, ROW(stream, 1, &call->words[1]), 0, status);
}

int hook_event_wait(struct driver_call *call)
{
    return record_around(call, CALL_cuEventSynchronize, ROW(1, &call->words[0]));
}

int hook_event_query(struct driver_call *call)
{
    int status = forward(call);
    struct pending_record poll = {.thread = call->thread};
    if ((status == 0 || status == CODE_CUDA_ERROR_NOT_READY) && thread_is_current(call->thread))
        queries_note_poll(&poll, call->words[0], status == 0, 0);
    return notice_fault(status);
}
