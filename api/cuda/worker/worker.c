/* Each row of the table as calls of the driver. All the application's contexts are one here. */
#include "api/cuda/worker/worker.h"

#include "api/cuda/model/model.h"
#include "api/cuda/worker/memory.h"
#include "api/cuda/worker/modules.h"
#include "api/cuda/worker/textures.h"
#include "runner/worker/loaded_script.h"

#define IN_CONTEXT(...) (cuda_enter(), DRIVER(__VA_ARGS__))

static int do_nothing(void)
{
    return 0;
}

static word give_context(G_GNUC_UNUSED word device, int *status)
{
    return cuda_made(loaded.slots[SLOT_DEVICE], 0, status);
}

static int set_limit(G_GNUC_UNUSED word context, word limit, word value)
{
    return IN_CONTEXT(cuCtxSetLimit, limit, value);
}

static int wait_for_all(void)
{
    return IN_CONTEXT(cuCtxSynchronize, 0);
}

/* ---- Streams and events */

static word give_legacy_stream(int *status)
{
    return cuda_made(STREAM_LEGACY, 0, status);
}

static word create_stream(word flags, int *status)
{
    word stream = 0;
    int code = IN_CONTEXT(cuStreamCreate, &stream, flags);
    return cuda_made(stream, code, status);
}

/* Its work goes on, and a fault in that must not go unseen. */
static int destroy_stream(word stream)
{
    return IN_CONTEXT(cuStreamSynchronize, stream) ?: DRIVER(cuStreamDestroy_v2, stream);
}

static int wait_for_stream(word stream)
{
    return IN_CONTEXT(cuStreamSynchronize, stream);
}

static int record_event(word stream, word *event)
{
    word unused;
    event = event ?: &unused;
    return IN_CONTEXT(cuEventCreate, event, EVENT_WITHOUT_TIMING)
               ?: DRIVER(cuEventRecord, *event, stream);
}

static int await_in_stream(word stream, unsigned count, const word *events)
{
    return count > 0 && events ? IN_CONTEXT(cuStreamWaitEvent, stream, *events, 0) : 0;
}

static int await_event(word event)
{
    return IN_CONTEXT(cuEventSynchronize, event);
}

static int await_events(unsigned count, const word *events)
{
    return count > 0 && events ? await_event(*events) : 0;
}

/* ---- Memory */

static int free_in_stream(word stream, word address)
{
    return wait_for_stream(stream) ?: memory_free(address);
}

static int copy(word stream, unsigned blocks, word to, word from, word size)
{
    if (memory_is_overrun(to, size) || memory_is_overrun(from, size))
        return CODE_CUDA_ERROR_INVALID_VALUE;
    return DRIVER(cuMemcpyAsync, to, from, size, stream) ?: blocks ? wait_for_stream(stream) : 0;
}

static int copy_box(word stream, unsigned blocks, word to, word from, word to_extent,
                    word from_extent, const word *shape)
{
    struct cuda_box_copy box = {
        .from = {.type = MEMORY_TYPE_UNIFIED,
                 .device = from,
                 .pitch = shape[COPY_FROM_PITCH],
                 .height = shape[COPY_FROM_HEIGHT]},
        .to = {.type = MEMORY_TYPE_UNIFIED,
               .device = to,
               .pitch = shape[COPY_TO_PITCH],
               .height = shape[COPY_TO_HEIGHT]},
        shape[COPY_WIDTH],
        shape[COPY_HEIGHT],
        shape[COPY_DEPTH],
    };
    if (memory_is_overrun(to, to_extent) || memory_is_overrun(from, from_extent))
        return CODE_CUDA_ERROR_INVALID_VALUE;
    return DRIVER(cuMemcpy3DAsync_v2, &box, stream) ?: blocks ? wait_for_stream(stream) : 0;
}

static int fill_plane(word stream, word to, word extent, const uint32_t *pattern, word unit,
                      word pitch, word width)
{
    word height = pitch ? (extent - width) / pitch + 1 : 1;
    if (!pattern || !unit || memory_is_overrun(to, extent))
        return CODE_CUDA_ERROR_INVALID_VALUE;
    if (unit == sizeof(uint8_t))
        return DRIVER(cuMemsetD2D8Async, to, pitch, (uint8_t)*pattern, width, height, stream);
    if (unit == sizeof(uint16_t))
        return DRIVER(cuMemsetD2D16Async, to, pitch, (uint16_t)*pattern, width / unit, height,
                      stream);
    return DRIVER(cuMemsetD2D32Async, to, pitch, *pattern, width / unit, height, stream);
}

static int fill(word stream, word to, word size, const uint32_t *pattern, word unit)
{
    return size > 0 ? fill_plane(stream, to, size, pattern, unit, size, size) : 0;
}

/* clang-format off */
static any_function *const functions[ACTION_COUNT] = {
    [CALL_cuInit] = ANY_FUNCTION(do_nothing),
    [CALL_cuCtxCreate] = ANY_FUNCTION(give_context),
    [CALL_cuDevicePrimaryCtxRetain] = ANY_FUNCTION(give_context),
    [CALL_cuCtxDestroy] = ANY_FUNCTION(wait_for_all),
    [CALL_cuCtxSetLimit] = ANY_FUNCTION(set_limit),
    [CALL_cuCtxSynchronize] = ANY_FUNCTION(wait_for_all),
    [CALL_cuStreamLegacy] = ANY_FUNCTION(give_legacy_stream),
    [CALL_cuStreamCreate] = ANY_FUNCTION(create_stream),
    [CALL_cuStreamDestroy] = ANY_FUNCTION(destroy_stream),
    [CALL_cuStreamSynchronize] = ANY_FUNCTION(wait_for_stream),
    [CALL_cuEventRecord] = ANY_FUNCTION(record_event),
    [CALL_cuStreamWaitEvent] = ANY_FUNCTION(await_in_stream),
    [CALL_cuEventSynchronize] = ANY_FUNCTION(await_events),
    [CALL_cuMemAlloc] = ANY_FUNCTION(memory_allocate),
    [CALL_cuMemAllocAsync] = ANY_FUNCTION(memory_allocate_pooled),
    [CALL_cuMemAllocManaged] = ANY_FUNCTION(memory_allocate_managed),
    [CALL_cuMemHostAlloc] = ANY_FUNCTION(memory_allocate_pinned),
    [CALL_cuMemMap] = ANY_FUNCTION(memory_map),
    [CALL_cuMemFree] = ANY_FUNCTION(memory_free),
    [CALL_cuMemFreeAsync] = ANY_FUNCTION(free_in_stream),
    [CALL_cuMemcpy] = ANY_FUNCTION(copy),
    [CALL_cuMemcpy3D] = ANY_FUNCTION(copy_box),
    [CALL_cuMemset] = ANY_FUNCTION(fill),
    [CALL_cuMemset2D] = ANY_FUNCTION(fill_plane),
    [CALL_cuModuleLoadData] = ANY_FUNCTION(module_load),
    [CALL_cuModuleUnload] = ANY_FUNCTION(module_unload),
    [CALL_cuModuleGetFunction] = ANY_FUNCTION(module_function),
    [CALL_cuModuleGetGlobal] = ANY_FUNCTION(module_global),
    [CALL_cuFuncSetAttribute] = ANY_FUNCTION(function_set_attribute),
    [CALL_cuLaunchKernel] = ANY_FUNCTION(function_launch),
    [CALL_cuArray3DCreate] = ANY_FUNCTION(array_create),
    [CALL_cuMemcpyToArray] = ANY_FUNCTION(array_fill),
    [CALL_cuTexObjectCreate] = ANY_FUNCTION(texture_create),
    [CALL_cuSurfObjectCreate] = ANY_FUNCTION(surface_create),
    [CALL_cuObjectDestroy] = ANY_FUNCTION(do_nothing),
    [ACTION_POLL] = ANY_FUNCTION(await_event),
};
/* clang-format on */

/* The driver's state does not survive a fork, so a warm worker has nothing to set up. */
static bool warm_up(G_GNUC_UNUSED const struct driver *driver)
{
    return true;
}

static int finish_call(G_GNUC_UNUSED const struct step *step, G_GNUC_UNUSED const word *arguments,
                       G_GNUC_UNUSED word result, int status)
{
    return status;
}

static const char *name_of_status(int status)
{
    return cuda_model.constant_name(CONSTANTS_STATUS, status);
}

const struct api_worker cuda_worker = {
    .describe = cuda_describe,
    .open = cuda_open,
    .warm_up = warm_up,
    .functions = functions,
    .finish_call = finish_call,
    .status_name = name_of_status,
};
