#include "collector/recorder/checkpoints/readback.h"

static const cl_mem_flags unreadable_by_host = CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY;

static void keep_order(const struct readback_queue *queue)
{
    if (queue->out_of_order)
        driver.clEnqueueBarrierWithWaitList(queue->handle, 0, NULL, NULL);
}

void readback_begin(const struct readback_queue *queue)
{
    keep_order(queue);
}

static cl_int read_buffer(const struct readback_queue *queue, cl_mem buffer, size_t size, void *to)
{
    return driver.clEnqueueReadBuffer(queue->handle, buffer, CL_FALSE, 0, size, to, 0, NULL, NULL);
}

static cl_int read_through_copy(const struct readback_queue *queue, cl_mem buffer, size_t size,
                                void *to)
{
    cl_int status = CL_SUCCESS;
    cl_mem copy = driver.clCreateBuffer(queue->context, CL_MEM_READ_WRITE, size, NULL, &status);
    if (!copy)
        return status;

    status = driver.clEnqueueCopyBuffer(queue->handle, buffer, copy, 0, 0, size, 0, NULL, NULL);
    keep_order(queue);
    if (status == CL_SUCCESS)
        status = read_buffer(queue, copy, size, to);
    driver.clReleaseMemObject(copy);
    return status;
}

/* With the pitches that it was made with, so that the bytes can make it again. */
static cl_int read_image(const struct readback_queue *queue, cl_mem image,
                         const struct image_layout *layout, void *to)
{
    const size_t origin[3] = {0};
    return driver.clEnqueueReadImage(queue->handle, image, CL_FALSE, origin, layout->region,
                                     layout->row_pitch, layout->slice_pitch, to, 0, NULL, NULL);
}

bool readback_memory(const struct readback_queue *queue, const struct live_object *memory, void *to)
{
    const struct memory_state *state = &memory->memory;
    cl_mem handle = (cl_mem)memory->handle;
    bool is_unreadable = state->flags & unreadable_by_host;

    if (memory->kind == OBJECT_SVM)
        return driver.clEnqueueSVMMemcpy(queue->handle, CL_FALSE, to, state->host, state->size, 0,
                                         NULL, NULL) == CL_SUCCESS;
    if (state->image.type)
        return !is_unreadable && read_image(queue, handle, &state->image, to) == CL_SUCCESS;
    if (is_unreadable)
        return read_through_copy(queue, handle, state->size, to) == CL_SUCCESS;
    return read_buffer(queue, handle, state->size, to) == CL_SUCCESS;
}

void readback_seal(const struct readback_queue *queue, _Atomic uint64_t *seal)
{
    uint64_t mark = UINT64_MAX;
    cl_mem source =
        driver.clCreateBuffer(queue->context, CL_MEM_COPY_HOST_PTR, sizeof mark, &mark, NULL);
    keep_order(queue);
    bool sealed = source && read_buffer(queue, source, sizeof mark, (void *)seal) == CL_SUCCESS;
    if (source)
        driver.clReleaseMemObject(source);
    keep_order(queue);

    if (sealed && !queue->finishes)
        driver.clFlush(queue->handle);
    else if (driver.clFinish(queue->handle) == CL_SUCCESS)
        *seal = mark;
}
