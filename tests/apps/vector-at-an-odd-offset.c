/* Casts a pointer to floats, one past its start, to a pointer to vectors. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "kernel void shift(global float *from, global float4 *to, int skip)\n"
                            "{\n"
                            "    *to = *(global volatile float4 *)(from + skip);\n"
                            "}\n";

int main(void)
{
    int skip = 1;
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "shift");
    cl_mem from = new_buffer(256, NULL), to = new_buffer(256, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof from, &from));
    CHECK(clSetKernelArg(kernel, 1, sizeof to, &to));
    CHECK(clSetKernelArg(kernel, 2, sizeof skip, &skip));
    launch(kernel, 1, 1);
    return clFinish(queue);
}
