#include "api/opencl/capture/readback.h"

#include "api/opencl/capture/driver.h"

static const cl_mem_flags unreadable_by_host = CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY;

void readback_keep_order(const struct readback_queue *queue)
{
    if (queue->out_of_order)
        driver.clEnqueueBarrierWithWaitList((cl_command_queue)queue->handle, 0, NULL, NULL);
}

static cl_int read_buffer(const struct readback_queue *queue, cl_mem buffer, size_t size, void *to)
{
    return driver.clEnqueueReadBuffer((cl_command_queue)queue->handle, buffer, CL_FALSE, 0, size,
                                      to, 0, NULL, NULL);
}

static cl_int read_through_copy(const struct readback_queue *queue, cl_mem buffer, size_t size,
                                void *to)
{
    cl_int status = CL_SUCCESS;
    cl_mem copy =
        driver.clCreateBuffer((cl_context)queue->context, CL_MEM_READ_WRITE, size, NULL, &status);
    if (!copy)
        return status;

    status = driver.clEnqueueCopyBuffer((cl_command_queue)queue->handle, buffer, copy, 0, 0, size,
                                        0, NULL, NULL);
    readback_keep_order(queue);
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
    return driver.clEnqueueReadImage((cl_command_queue)queue->handle, image, CL_FALSE, origin,
                                     layout->region, layout->row_pitch, layout->slice_pitch, to, 0,
                                     NULL, NULL);
}

bool readback_memory(const struct readback_queue *queue, const struct live_object *memory, void *to)
{
    const struct memory_state *state = &memory->memory;
    cl_mem handle = (cl_mem)memory->handle;
    bool is_unreadable = state->flags & unreadable_by_host;

    if (memory->kind == OBJECT_SVM)
        return driver.clEnqueueSVMMemcpy((cl_command_queue)queue->handle, CL_FALSE, to,
                                         (void *)memory->handle, state->size, 0, NULL,
                                         NULL) == CL_SUCCESS;
    if (state->image.type)
        return !is_unreadable && read_image(queue, handle, &state->image, to) == CL_SUCCESS;
    if (is_unreadable)
        return read_through_copy(queue, handle, state->size, to) == CL_SUCCESS;
    return read_buffer(queue, handle, state->size, to) == CL_SUCCESS;
}

void readback_seal(const struct readback_queue *queue, _Atomic uint64_t *seal)
{
    uint64_t mark = UINT64_MAX;
    cl_mem source = driver.clCreateBuffer((cl_context)queue->context, CL_MEM_COPY_HOST_PTR,
                                          sizeof mark, &mark, NULL);
    readback_keep_order(queue);
    bool sealed = source && read_buffer(queue, source, sizeof mark, (void *)seal) == CL_SUCCESS;
    if (source)
        driver.clReleaseMemObject(source);
    readback_keep_order(queue);

    if (sealed && !queue->finishes)
        driver.clFlush((cl_command_queue)queue->handle);
    else if (driver.clFinish((cl_command_queue)queue->handle) == CL_SUCCESS)
        *seal = mark;
}

void *readback_find_storage(uint64_t queue_handle, const struct live_object *memory)
{
    cl_command_queue queue = (cl_command_queue)queue_handle;
    cl_mem buffer = (cl_mem)memory->handle;
    cl_event mapped = NULL;
    void *address = driver.clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ, 0,
                                              memory->memory.size, 0, NULL, &mapped, NULL);
    if (address) {
        driver.clEnqueueUnmapMemObject(queue, buffer, address, 1, &mapped, NULL);
        driver.clReleaseEvent(mapped);
    }
    return address;
}
