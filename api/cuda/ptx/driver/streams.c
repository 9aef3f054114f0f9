/* Streams and events. Work is done as it is given, so there is never any to wait for. */
#include "api/cuda/ptx/driver/state.h"

struct stream {
    unsigned flags;
};

struct event {
    int64_t time;
};

EXPORT(cuCtxSynchronize, void)
{
    return state_after_waiting();
}
ALSO(cuCtxSynchronize, cuStreamSynchronize)
ALSO(cuCtxSynchronize, cuStreamQuery)
ALSO(cuCtxSynchronize, cuEventSynchronize)
ALSO(cuCtxSynchronize, cuEventQuery)

/* These give hints, or an order that is kept anyway. */
EXPORT(cuStreamWaitEvent, void)
{
    return state_without_waiting();
}
ALSO(cuStreamWaitEvent, cuCtxSetCacheConfig)
ALSO(cuStreamWaitEvent, cuCtxSetSharedMemConfig)
ALSO(cuStreamWaitEvent, cuFuncSetCacheConfig)
ALSO(cuStreamWaitEvent, cuFuncSetSharedMemConfig)
ALSO(cuStreamWaitEvent, cuMemPrefetchAsync)
ALSO(cuStreamWaitEvent, cuMemAdvise)
ALSO(cuStreamWaitEvent, cuStreamAttachMemAsync)
ALSO(cuStreamWaitEvent, cuProfilerStart)
ALSO(cuStreamWaitEvent, cuProfilerStop)

EXPORT(cuStreamCreate, struct stream **stream, unsigned flags)
{
    *stream = g_memdup2(&(struct stream){flags}, sizeof **stream);
    return state_without_waiting();
}
ALSO(cuStreamCreate, cuStreamCreateWithPriority)

EXPORT(cuStreamGetFlags, const struct stream *stream, unsigned *flags)
{
    *flags = (uintptr_t)stream > STREAM_PER_THREAD ? stream->flags : 0;
    return 0;
}

EXPORT(cuStreamIsCapturing, G_GNUC_UNUSED void *stream, int *state)
{
    *state = 0;
    return 0;
}

/* The handle stays valid, so that a use after this is no crash of ours. */
EXPORT(cuStreamDestroy_v2, void *object)
{
    return (uintptr_t)object > STREAM_PER_THREAD ? state_without_waiting()
                                                 : CODE_CUDA_ERROR_INVALID_HANDLE;
}
ALSO(cuStreamDestroy_v2, cuEventDestroy_v2)

EXPORT(cuStreamWriteValue64_v2, G_GNUC_UNUSED void *stream, _Atomic uint64_t *address,
       uint64_t value)
{
    if (!state_has_faulted())
        *address = value;
    return state_without_waiting();
}

EXPORT(cuLaunchHostFunc, G_GNUC_UNUSED void *stream, void (*function)(void *), void *argument)
{
    if (!state_has_faulted())
        function(argument);
    return state_without_waiting();
}

EXPORT(cuEventCreate, struct event **event)
{
    *event = g_new0(struct event, 1);
    return state_without_waiting();
}

EXPORT(cuEventRecord, struct event *event)
{
    if (!event)
        return CODE_CUDA_ERROR_INVALID_HANDLE;
    event->time = g_get_monotonic_time();
    return state_without_waiting();
}

EXPORT(cuEventElapsedTime, float *milliseconds, const struct event *start, const struct event *end)
{
    if (!start || !end || !start->time || !end->time)
        return CODE_CUDA_ERROR_INVALID_HANDLE;
    *milliseconds = (float)(end->time - start->time) / 1000;
    return state_after_waiting();
}
ALSO(cuEventElapsedTime, cuEventElapsedTime_v2)
