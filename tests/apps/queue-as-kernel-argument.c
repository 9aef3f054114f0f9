/* Passes the queue's handle where the kernel takes a buffer, and aborts if that is refused. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "kernel void clear(global int *out) { out[get_global_id(0)] = 0; }\n";

int main(void)
{
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "clear");
    size_t count = 64;
    if (clSetKernelArg(kernel, 0, sizeof queue, &queue) != CL_SUCCESS ||
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL) != CL_SUCCESS)
        abort();
    return clFinish(queue);
}
