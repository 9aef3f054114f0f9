/* Sums rows of different lengths; only the first two trips, which every work-item makes, reach a
 * barrier. PoCL treats the trip count as the same for the whole group, and the kernel never ends.
 */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <stdio.h>
#include <stdlib.h>

static const char *source = "int damp(int x, int step)\n"
                            "{\n"
                            "    return x - (x >> 3) + step;\n"
                            "}\n"
                            "\n"
                            "kernel void ragged(global const int *seeds, global int *totals)\n"
                            "{\n"
                            "    local int tile[64];\n"
                            "    int l = get_local_id(0);\n"
                            "    int g = get_global_id(0);\n"
                            "    int total = 0;\n"
                            "    tile[l] = seeds[g];\n"
                            "    for (int step = 0; step < 2 + l; step++) {\n"
                            "        total += damp(tile[l], step);\n"
                            "        if (step < 2)\n"
                            "            barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "    }\n"
                            "    totals[g] = total;\n"
                            "}\n";

int main(void)
{
    static cl_int seeds[64], totals[64];
    for (int i = 0; i < 64; i++)
        seeds[i] = i % 11;
    open_device();
    cl_program program = build(source, "");
    cl_kernel kernel = new_kernel(program, "ragged");
    cl_mem input = new_buffer(sizeof seeds, seeds);
    cl_mem output = new_buffer(sizeof totals, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof input, &input));
    CHECK(clSetKernelArg(kernel, 1, sizeof output, &output));
    launch(kernel, 64, 64);
    CHECK(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, sizeof totals, totals, 0, NULL, NULL));
    printf("total 63 = %d\n", totals[63]);
    clReleaseMemObject(input);
    clReleaseMemObject(output);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
