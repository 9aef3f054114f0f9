/* Builds a 16 KiB private table per work-item and reads it after a barrier, in groups of 1024.
 * PoCL keeps every table of the group on one worker stack: 16 MiB against a limit of 8 MiB. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <stdio.h>
#include <stdlib.h>

static const char *source =
    "#define SLOTS 4096\n"
    "\n"
    "uint next(uint x)\n"
    "{\n"
    "    return x * 1664525u + 1013904223u;\n"
    "}\n"
    "\n"
    "kernel void shuffle_table(global const uint *seeds, global uint *picks)\n"
    "{\n"
    "    local uint chosen;\n"
    "    uint table[SLOTS];\n"
    "    uint g = get_global_id(0);\n"
    "    uint x = seeds[g];\n"
    "    for (int i = 0; i < SLOTS; i++) {\n"
    "        x = next(x);\n"
    "        table[i] = x >> 8;\n"
    "    }\n"
    "    if (get_local_id(0) == 0)\n"
    "        chosen = x % SLOTS;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    picks[g] = table[chosen] ^ table[x % SLOTS];\n"
    "}\n";

int main(void)
{
    static cl_uint seeds[1024], picks[1024];
    size_t group = 1024, allowed;
    for (int i = 0; i < 1024; i++)
        seeds[i] = 7u * i + 1;
    open_device();
    cl_program program = build(source, "");
    cl_kernel kernel = new_kernel(program, "shuffle_table");
    CHECK(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof allowed,
                                   &allowed, NULL));
    while (group > allowed)
        group /= 2;
    cl_mem input = new_buffer(sizeof seeds, seeds);
    cl_mem output = new_buffer(sizeof picks, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof input, &input));
    CHECK(clSetKernelArg(kernel, 1, sizeof output, &output));
    launch(kernel, 1024, group);
    CHECK(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, sizeof picks, picks, 0, NULL, NULL));
    printf("pick 5 = %u\n", picks[5]);
    clReleaseMemObject(input);
    clReleaseMemObject(output);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
