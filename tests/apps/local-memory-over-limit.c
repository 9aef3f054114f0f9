/* Counts values in a local histogram whose size follows from a 20-bit value range.
 * That asks for 4 MiB of local memory, more than the device has, and PoCL aborts instead of
 * returning an error. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <stdio.h>
#include <stdlib.h>

static const char *source =
    "kernel void histogram(global const uint *values, global uint *counts,\n"
    "                      local uint *bins, uint bin_count)\n"
    "{\n"
    "    uint l = get_local_id(0);\n"
    "    uint width = get_local_size(0);\n"
    "    for (uint b = l; b < bin_count; b += width)\n"
    "        bins[b] = 0;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    uint v = values[get_global_id(0)];\n"
    "    atomic_inc(&bins[v % bin_count]);\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    for (uint b = l; b < bin_count; b += width) {\n"
    "        if (bins[b] != 0)\n"
    "            atomic_add(&counts[b], bins[b]);\n"
    "    }\n"
    "}\n";

int main(void)
{
    static cl_uint values[512];
    cl_uint bin_count = 1u << 20, zero = 0, first[4];
    size_t bytes = bin_count * sizeof(cl_uint);
    for (int i = 0; i < 512; i++)
        values[i] = i * i;
    open_device();
    cl_program program = build(source, "");
    cl_kernel kernel = new_kernel(program, "histogram");
    cl_mem input = new_buffer(sizeof values, values);
    cl_mem counts = new_buffer(bytes, NULL);
    CHECK(clEnqueueFillBuffer(queue, counts, &zero, sizeof zero, 0, bytes, 0, NULL, NULL));
    CHECK(clSetKernelArg(kernel, 0, sizeof input, &input));
    CHECK(clSetKernelArg(kernel, 1, sizeof counts, &counts));
    CHECK(clSetKernelArg(kernel, 3, sizeof bin_count, &bin_count));
    CHECK(clSetKernelArg(kernel, 2, bytes, NULL));
    launch(kernel, 512, 64);
    CHECK(clEnqueueReadBuffer(queue, counts, CL_TRUE, 0, sizeof first, first, 0, NULL, NULL));
    printf("bin 1 = %u\n", first[1]);
    clReleaseMemObject(input);
    clReleaseMemObject(counts);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
