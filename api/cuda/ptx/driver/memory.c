/* Allocations, copies and fills. */
#include "api/cuda/ptx/driver/state.h"
#include "api/cuda/ptx/runtime/allocations.h"

enum {
    PITCH_ALIGNMENT = 512
};

static int allocate(uint64_t *address, uint64_t wanted, size_t size, enum allocation_kind kind)
{
    LOCK_DRIVER;
    int status = size == 0 ? CODE_CUDA_ERROR_INVALID_VALUE : state_without_waiting();
    const struct allocation *allocation = status ? NULL : allocation_new(wanted, size, kind);
    if (allocation)
        *address = allocation->region.start;
    return allocation ? 0 : status ?: CODE_CUDA_ERROR_OUT_OF_MEMORY;
}

/* For a replay: at `*address` if that can be had. A range is one with those that it touches. */
EXPORT(ptxMemAllocAt, uint64_t *address, size_t size, int is_range)
{
    return allocate(address, *address, size, is_range ? ALLOCATED_AS_RANGE : ALLOCATED_ON_DEVICE);
}

EXPORT(cuMemAlloc_v2, uint64_t *address, size_t size)
{
    return allocate(address, 0, size, ALLOCATED_ON_DEVICE);
}
ALSO(cuMemAlloc_v2, cuMemAllocManaged)
ALSO(cuMemAlloc_v2, cuMemAllocAsync)

EXPORT(cuMemAllocPitch_v2, uint64_t *address, size_t *pitch, size_t width, size_t height)
{
    *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
    return cuMemAlloc_v2(address, *pitch * height);
}

EXPORT(cuMemHostAlloc, uint64_t *address, size_t size)
{
    return allocate(address, 0, size, ALLOCATED_ON_HOST);
}
ALSO(cuMemHostAlloc, cuMemAllocHost_v2)

EXPORT(cuMemHostRegister_v2, uint64_t address, size_t size)
{
    return allocate(&address, address, size, ALLOCATED_BY_APPLICATION);
}

EXPORT(cuMemHostGetDevicePointer_v2, uint64_t *address, uint64_t host)
{
    LOCK_DRIVER;
    *address = host;
    return allocation_at(host) ? 0 : CODE_CUDA_ERROR_INVALID_VALUE;
}

EXPORT(cuMemFree_v2, uint64_t address)
{
    LOCK_DRIVER;
    struct allocation *allocation = allocation_at(address);
    if (address && (!allocation || allocation->region.start != address ||
                    allocation->kind == ALLOCATED_FOR_MODULE))
        return CODE_CUDA_ERROR_INVALID_VALUE;
    if (address)
        allocation_free(allocation);
    return state_after_waiting();
}
ALSO(cuMemFree_v2, cuMemFreeAsync)
ALSO(cuMemFree_v2, cuMemFreeHost)
ALSO(cuMemFree_v2, cuMemHostUnregister)

EXPORT(cuMemGetAddressRange_v2, uint64_t *start, size_t *size, uint64_t address)
{
    LOCK_DRIVER;
    const struct allocation *allocation = allocation_at(address);
    if (allocation && start)
        *start = allocation->region.start;
    if (allocation && size)
        *size = allocation->size;
    return allocation ? 0 : CODE_CUDA_ERROR_NOT_FOUND;
}

/* ---- Copies */

/* What starts in no allocation is the host's, unless the call says that it is not. */
static bool is_valid(uint64_t address, size_t size, bool is_on_device)
{
    const struct allocation *near = allocation_near(address);
    bool was_allocated = near && address - near->region.start < near->size;
    return size == 0 ||
           (is_on_device || was_allocated ? allocations_hold(address, size) : address != 0);
}

static int copy(uint64_t to, bool to_device, uint64_t from, bool from_device, size_t size)
{
    LOCK_DRIVER;
    if (!is_valid(to, size, to_device) || !is_valid(from, size, from_device))
        return state_without_waiting() ?: CODE_CUDA_ERROR_INVALID_VALUE;
    if (!state_has_faulted())
        memmove((void *)to, (const void *)from, size);

    /* A copy to memory that is not pinned has to wait. */
    return allocation_at(to) ? state_without_waiting() : state_after_waiting();
}

EXPORT(cuMemcpy, uint64_t to, uint64_t from, size_t size)
{
    return copy(to, false, from, false, size);
}
ALSO(cuMemcpy, cuMemcpyAsync)

EXPORT(cuMemcpyHtoD_v2, uint64_t to, uint64_t from, size_t size)
{
    return copy(to, true, from, false, size);
}
ALSO(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2)

EXPORT(cuMemcpyDtoHAsync_v2, uint64_t to, uint64_t from, size_t size)
{
    return copy(to, false, from, true, size);
}

EXPORT(cuMemcpyDtoH_v2, uint64_t to, uint64_t from, size_t size)
{
    return cuMemcpyDtoHAsync_v2(to, from, size) ?: state_after_waiting();
}

EXPORT(cuMemcpyDtoD_v2, uint64_t to, uint64_t from, size_t size)
{
    return copy(to, true, from, true, size);
}
ALSO(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2)

static uint64_t row_of(const struct cuda_box_side *side, size_t y, size_t z)
{
    uint64_t base = side->type == MEMORY_TYPE_HOST ? side->host : side->device;
    return base + ((side->z + z) * side->height + side->y + y) * side->pitch + side->x;
}

EXPORT(cuMemcpy3D_v2, const struct cuda_box_copy *box)
{
    if (box->from.type == MEMORY_TYPE_ARRAY || box->to.type == MEMORY_TYPE_ARRAY)
        return state_lack("lacks arrays");

    int status = 0;
    for (size_t row = 0; row < box->height * box->depth && status == 0; row++) {
        size_t y = row % box->height;
        size_t z = row / box->height;
        status = copy(row_of(&box->to, y, z), box->to.type == MEMORY_TYPE_DEVICE,
                      row_of(&box->from, y, z), box->from.type == MEMORY_TYPE_DEVICE, box->width);
    }
    return status;
}
ALSO(cuMemcpy3D_v2, cuMemcpy3DAsync_v2)

EXPORT(cuMemcpy2D_v2, const struct cuda_plane_copy *plane)
{
    struct cuda_box_copy box = cuda_box_of_plane(plane);
    return cuMemcpy3D_v2(&box);
}
ALSO(cuMemcpy2D_v2, cuMemcpy2DUnaligned_v2)
ALSO(cuMemcpy2D_v2, cuMemcpy2DAsync_v2)

/* ---- Fills */

static int fill(struct cuda_fill fill)
{
    LOCK_DRIVER;
    size_t row = fill.width * fill.element_size;
    if (fill.height > 0 && !is_valid(fill.to, (fill.height - 1) * fill.pitch + row, true))
        return state_without_waiting() ?: CODE_CUDA_ERROR_INVALID_VALUE;

    for (size_t y = 0; y < fill.height && !state_has_faulted(); y++) {
        char *start = (char *)fill.to + y * fill.pitch;
        if (fill.element_size == 1 || fill.value == 0)
            memset(start, (int)fill.value, row);
        for (size_t x = 0; fill.element_size > 1 && fill.value != 0 && x < row;
             x += fill.element_size)
            memcpy(start + x, &fill.value, fill.element_size);
    }
    return state_without_waiting();
}

/* clang-format off */
#define FILLS(bits) \
    EXPORT(cuMemsetD##bits##_v2, uint64_t to, uint##bits##_t value, size_t count) \
    { \
        return fill((struct cuda_fill){to, 0, value, sizeof value, count, 1}); \
    } \
    ALSO(cuMemsetD##bits##_v2, cuMemsetD##bits##Async) \
    EXPORT(cuMemsetD2D##bits##_v2, uint64_t to, size_t pitch, uint##bits##_t value, size_t width, size_t height) \
    { \
        return fill((struct cuda_fill){to, pitch, value, sizeof value, width, height}); \
    } \
    ALSO(cuMemsetD2D##bits##_v2, cuMemsetD2D##bits##Async)

FILLS(8)
FILLS(16)
FILLS(32)
/* clang-format on */
