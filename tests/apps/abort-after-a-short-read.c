/* The kernel reads past a buffer without a fault, and the program then gives up by itself. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "kernel void copy(global int *to, global const int *from)\n"
                            "{\n"
                            "    to[get_global_id(0)] = from[get_global_id(0)];\n"
                            "}\n";

int main(void)
{
    static int numbers[61];
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "copy");
    cl_mem to = new_buffer(64 * sizeof(int), NULL), from = new_buffer(sizeof numbers, numbers);
    CHECK(clSetKernelArg(kernel, 0, sizeof to, &to));
    CHECK(clSetKernelArg(kernel, 1, sizeof from, &from));
    launch(kernel, 64, 0);
    CHECK(clFinish(queue));
    abort();
}
