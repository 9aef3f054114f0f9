/* Leaves out an optional bias by passing a null buffer, which the kernel reads all the same. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "kernel void add_bias(global float *values, global const float *bias)\n"
                            "{\n"
                            "    size_t i = get_global_id(0);\n"
                            "    values[i] = bias[i % 4];\n"
                            "}\n";

int main(void)
{
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "add_bias");
    cl_mem values = new_buffer(256, NULL), bias = NULL;
    CHECK(clSetKernelArg(kernel, 0, sizeof values, &values));
    CHECK(clSetKernelArg(kernel, 1, sizeof bias, &bias));
    launch(kernel, 64, 16);
    return clFinish(queue);
}
