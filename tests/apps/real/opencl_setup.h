/* The first device, with a context and a queue, and buffers of ordinary numbers. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static cl_context context;
static cl_command_queue queue;

static void open_device(void)
{
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
}

static cl_mem buffer_of_floats(size_t count)
{
    static float values[1 << 17];
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(i * 7919 % 101) / 101;
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof *values, values, NULL);
}

static float first_float(cl_mem buffer)
{
    float value = 0;
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
    return value;
}
