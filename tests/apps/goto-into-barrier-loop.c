/* Smooths tiles in local memory and can resume in the middle of a sweep by a uniform goto.
 * The jump makes the barrier loop irreducible, and PoCL's work-group generation aborts at the first
 * enqueue. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <stdio.h>
#include <stdlib.h>

static const char *source =
    "int blend(int left, int mid, int right)\n"
    "{\n"
    "    return (left + 2 * mid + right) / 4;\n"
    "}\n"
    "\n"
    "kernel void smooth(global int *cells, int sweeps, int resume)\n"
    "{\n"
    "    local int tile[64];\n"
    "    int l = get_local_id(0);\n"
    "    int g = get_global_id(0);\n"
    "    int sweep = 0;\n"
    "    int value = clamp(cells[g], 0, 4095);\n"
    "    tile[l] = value;\n"
    "    if (resume)\n"
    "        goto gather;\n"
    "publish:\n"
    "    tile[l] = value;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "gather:\n"
    "    sweep++;\n"
    "    value = sweep == 1 && resume ? value\n"
    "          : blend(tile[max(l - 1, 0)], tile[l], tile[min(l + 1, 63)]);\n"
    "    cells[g] = value;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (sweep < sweeps)\n"
    "        goto publish;\n"
    "}\n";

int main(void)
{
    static cl_int cells[256];
    cl_int sweeps = 6, resume = 0;
    for (int i = 0; i < 256; i++)
        cells[i] = i * 37 % 1000;
    open_device();
    cl_program program = build(source, "");
    cl_kernel kernel = new_kernel(program, "smooth");
    cl_mem grid = new_buffer(sizeof cells, cells);
    CHECK(clSetKernelArg(kernel, 0, sizeof grid, &grid));
    CHECK(clSetKernelArg(kernel, 1, sizeof sweeps, &sweeps));
    CHECK(clSetKernelArg(kernel, 2, sizeof resume, &resume));
    launch(kernel, 256, 64);
    CHECK(clEnqueueReadBuffer(queue, grid, CL_TRUE, 0, sizeof cells, cells, 0, NULL, NULL));
    printf("cell 10 = %d\n", cells[10]);
    clReleaseMemObject(grid);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
