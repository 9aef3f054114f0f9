/* Releases a buffer once too often, which takes the memory from under its sub-buffer. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

int main(void)
{
    open_device();
    cl_kernel kernel = new_kernel(
        build("kernel void fill(global int *out) { out[get_global_id(0)] = 1; }", ""), "fill");
    cl_mem whole = new_buffer(64 << 20, NULL);
    cl_buffer_region region = {0, 4096};
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    clReleaseMemObject(whole);
    clReleaseMemObject(whole);
    CHECK(clSetKernelArg(kernel, 0, sizeof part, &part));
    launch(kernel, 64, 0);
    return clFinish(queue);
}
