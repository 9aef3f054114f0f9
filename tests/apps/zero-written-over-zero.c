/* A kernel writes a 0 into a large new buffer, whose fresh pages hold 0 anyway. The next kernel
 * subtracts from it. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "kernel void count(global uint *counts)\n"
                            "{\n"
                            "    counts[get_global_id(0) + 5000] = get_global_id(0) != 9;\n"
                            "}\n"
                            "kernel void last(global const uint *counts, global int *out)\n"
                            "{\n"
                            "    out[counts[get_global_id(0) + 5000] - 1] = 1;\n"
                            "}\n";

int main(void)
{
    open_device();
    cl_program program = build(source, "");
    cl_kernel count = new_kernel(program, "count"), last = new_kernel(program, "last");
    cl_mem counts = new_buffer(40 << 20, NULL), out = new_buffer(64, NULL);
    CHECK(clSetKernelArg(count, 0, sizeof counts, &counts));
    CHECK(clSetKernelArg(last, 0, sizeof counts, &counts));
    CHECK(clSetKernelArg(last, 1, sizeof out, &out));
    launch(count, 16, 0);
    launch(last, 16, 0);
    return clFinish(queue);
}
