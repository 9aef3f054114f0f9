#include "api/cuda/capture/progress.h"

#include "api/cuda/capture/streams.h"
#include "collector/recorder/calls/watch.h"

enum registration {
    UNREGISTERED,
    REGISTERING,
    REGISTERED,
    REFUSED,
};

static PER_JOURNAL _Atomic enum registration state;
static PER_JOURNAL uint64_t device_address;

static bool is_registered(void)
{
    enum registration expected = UNREGISTERED;
    if (state != UNREGISTERED || !atomic_compare_exchange_strong(&state, &expected, REGISTERING))
        return state == REGISTERED;

    void *slots = session.journal->completions;
    bool is_done = DRIVER(cuMemHostRegister_v2, slots, sizeof session.journal->completions,
                          HOST_PORTABLE_AND_MAPPED) == 0 &&
                   DRIVER(cuMemHostGetDevicePointer_v2, &device_address, slots, 0) == 0;
    state = is_done ? REGISTERED : REFUSED;
    return is_done;
}

bool progress_is_possible(void)
{
    return !streams_capture() && is_registered();
}

void progress_mark(uint64_t stream)
{
    if (!progress_is_possible())
        return;

    uint64_t number;
    unsigned slot;
    {
        LOCK_SCOPE;
        struct live_object *queue = objects_find_live(stream, OBJECT_QUEUE);
        if (!queue || !queue->queue.busy || queue->queue.last_marked == queue->queue.last_command)
            return;
        queue->queue.marked_before = queue->queue.last_marked;
        number = queue->queue.last_marked = queue->queue.last_command;
        slot = watch_slot(queue);
    }
    int status = DRIVER(cuStreamWriteValue64_v2, stream_for_driver(stream),
                        device_address + slot * sizeof number, number, 0);
    if (status != 0 && !cuda_status_is_sticky(status))
        session.journal->flags |= JOURNAL_PROGRESS_MISSED;
}

void progress_stop(void)
{
    if (atomic_exchange(&state, REFUSED) == REGISTERED)
        DRIVER(cuMemHostUnregister, session.journal->completions);
    state = UNREGISTERED;
}
