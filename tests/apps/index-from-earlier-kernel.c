/* Assigns points to grid cells in one kernel and adds up the mass of each cell in a second.
 * The first marks a point outside the grid with UINT_MAX, and the second uses that mark as an
 * index. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <stdio.h>
#include <stdlib.h>

static const char *source =
    "#define SIDE 16\n"
    "#define OUTSIDE 0xffffffffu\n"
    "\n"
    "kernel void locate(global const float2 *points, global uint *cell_of)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    int2 c = convert_int2_rtn(points[i] * SIDE);\n"
    "    if (c.x < 0 || c.y < 0 || c.x >= SIDE || c.y >= SIDE)\n"
    "        cell_of[i] = OUTSIDE;\n"
    "    else\n"
    "        cell_of[i] = c.y * SIDE + c.x;\n"
    "}\n"
    "\n"
    "kernel void deposit(global const uint *cell_of, global uint *mass)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    uint cell = cell_of[i];\n"
    "    uint amount = 1 + i % 3;\n"
    "    atomic_add(&mass[cell], amount);\n"
    "}\n";

int main(void)
{
    static cl_float2 points[1024];
    static cl_uint mass[256];
    for (int i = 0; i < 1024; i++) {
        points[i].s[0] = (i * 29 % 997) / 997.0f;
        points[i].s[1] = (i * 71 % 991) / 991.0f;
    }
    points[613].s[0] = 1.0f;
    open_device();
    cl_program program = build(source, "");
    cl_kernel locate = new_kernel(program, "locate");
    cl_kernel deposit = new_kernel(program, "deposit");
    cl_mem input = new_buffer(sizeof points, points);
    cl_mem cells = new_buffer(1024 * sizeof(cl_uint), NULL);
    cl_mem totals = new_buffer(sizeof mass, mass);
    CHECK(clSetKernelArg(locate, 0, sizeof input, &input));
    CHECK(clSetKernelArg(locate, 1, sizeof cells, &cells));
    CHECK(clSetKernelArg(deposit, 0, sizeof cells, &cells));
    CHECK(clSetKernelArg(deposit, 1, sizeof totals, &totals));
    launch(locate, 1024, 64);
    launch(deposit, 1024, 64);
    CHECK(clEnqueueReadBuffer(queue, totals, CL_TRUE, 0, sizeof mass, mass, 0, NULL, NULL));
    printf("mass 0 = %u\n", mass[0]);
    clReleaseMemObject(input);
    clReleaseMemObject(cells);
    clReleaseMemObject(totals);
    clReleaseKernel(locate);
    clReleaseKernel(deposit);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
