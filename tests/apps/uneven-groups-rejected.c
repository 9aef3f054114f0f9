/* Launches 1000 work-items in groups of 64, and aborts when that is refused. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "kernel void clear(global int *out) { out[get_global_id(0)] = 0; }\n";

int main(void)
{
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "clear");
    cl_mem out = new_buffer(4000, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    size_t count = 1000, group = 64;
    if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, &group, 0, NULL, NULL) != CL_SUCCESS)
        abort();
    return clFinish(queue);
}
