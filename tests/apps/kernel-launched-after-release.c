/* Releases a kernel after its first launch, and launches it again. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "kernel void clear(global int *out) { out[get_global_id(0)] = 0; }\n";

int main(void)
{
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "clear");
    cl_mem out = new_buffer(256, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    launch(kernel, 64, 16);
    CHECK(clFinish(queue));
    CHECK(clReleaseKernel(kernel));
    size_t count = 64;
    if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL) != CL_SUCCESS)
        abort();
    return clFinish(queue);
}
