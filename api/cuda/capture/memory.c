/* Allocations. A replay gives each the address that it had, so their kind matters little. */
#include "api/cuda/capture/contexts.h"
#include "api/cuda/capture/shared_memory.h"
#include "api/cuda/capture/streams.h"

static int allocate(struct driver_call *call, call_id id)
{
    return record_around(call, id, ROW(call->words[0], call->words[1]));
}

int hook_allocate(struct driver_call *call)
{
    return allocate(call, CALL_cuMemAlloc);
}

int hook_allocate_from_pool(struct driver_call *call)
{
    return allocate(call, CALL_cuMemAllocAsync);
}

int hook_allocate_managed(struct driver_call *call)
{
    int status = allocate(call, CALL_cuMemAllocManaged);
    if (status == 0)
        shared_memory_add(context_current(), stored_by(call, 0, status), call->words[1], true);
    return status;
}

int hook_allocate_pitched(struct driver_call *call)
{
    int status = forward(call);
    uint64_t size = (stored_by(call, 1, status) ?: call->words[2]) * call->words[3];
    return record_done(call, CALL_cuMemAlloc, ROW(call->words[0], size), stored_by(call, 0, status),
                       status);
}

static int note_pinned(struct driver_call *call, uint64_t address, int status)
{
    if (status != 0)
        return record_done(call, CALL_cuMemHostAlloc, ROW(&address, call->words[1]), 0, status);

    shared_memory_add(context_current(), address, call->words[1], false);
    return status;
}

int hook_allocate_pinned(struct driver_call *call)
{
    int status = forward(call);
    return note_pinned(call, stored_by(call, 0, status), status);
}

int hook_pin(struct driver_call *call)
{
    int status = forward(call);
    return status == 0 ? note_pinned(call, call->words[0], status) : notice_fault(status);
}

int hook_unpin(struct driver_call *call)
{
    if (!shared_memory_remove(call->words[0]))
        return notice_fault(forward(call));
    return record_around(call, CALL_cuMemFree, ROW(call->words[0]));
}

int hook_map(struct driver_call *call)
{
    int status = forward(call);
    uint64_t address = status == 0 ? call->words[0] : 0;
    return record_done(call, CALL_cuMemMap, ROW(&address, call->words[1]), address, status);
}

static uint64_t size_of_region(uint64_t address)
{
    LOCK_SCOPE;
    const struct live_object *region = objects_find_live(address, OBJECT_SVM);
    return region ? region->memory.size : 0;
}

/* One call may unmap several ranges that follow each other. */
int hook_unmap(struct driver_call *call)
{
    int status = forward(call);
    uint64_t size = 0;
    for (uint64_t at = call->words[0];
         status == 0 && at - call->words[0] < call->words[1] && (size = size_of_region(at));
         at += size)
        record_done(call, CALL_cuMemFree, ROW(at), 0, status);
    return notice_fault(status);
}

/* Freeing a null pointer is the usual way to start the runtime. */
int hook_free(struct driver_call *call)
{
    if (!call->words[0])
        return notice_fault(forward(call));

    shared_memory_remove(call->words[0]);
    return record_around(call, CALL_cuMemFree, ROW(call->words[0]));
}

/* What a graph frees, its next launch uses again. */
int hook_free_in_stream(struct driver_call *call)
{
    if (!call->words[0] || stream_captures(call, call->words[1]))
        return forward(call);
    return record_around(call, CALL_cuMemFreeAsync,
                         ROW(stream_known(call, call->words[1]), call->words[0]));
}
