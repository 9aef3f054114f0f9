/* Mixes a 512-bit state per work-item and prints the first one with a round count and a label.
 * Older PoCL passes a ulong8 to printf wrongly, so the later %s takes the integer as its address.
 */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <stdio.h>
#include <stdlib.h>

static const char *source =
    "ulong8 stir(ulong8 s, ulong key)\n"
    "{\n"
    "    s ^= (ulong8)(key);\n"
    "    s = rotate(s, (ulong8)(13));\n"
    "    s += s.s12345670;\n"
    "    return s * 0x2545f4914f6cdd1dUL;\n"
    "}\n"
    "\n"
    "kernel void digest(global const ulong *keys, global ulong *sums, int rounds)\n"
    "{\n"
    "    size_t g = get_global_id(0);\n"
    "    ulong8 state = (ulong8)(1, 2, 3, 4, 5, 6, 7, 8);\n"
    "    for (int r = 0; r < rounds; r++)\n"
    "        state = stir(state, keys[g] + r);\n"
    "    if (g == 0)\n"
    "        printf(\"%v8lx after %d %s\\n\", state, rounds, \"rounds\");\n"
    "    ulong4 folded = state.lo ^ state.hi;\n"
    "    sums[g] = folded.x + folded.y + folded.z + folded.w;\n"
    "}\n";

int main(void)
{
    static cl_ulong keys[128], sums[128];
    cl_int rounds = 12;
    for (int i = 0; i < 128; i++)
        keys[i] = 1000003u * i;
    open_device();
    cl_program program = build(source, "");
    cl_kernel kernel = new_kernel(program, "digest");
    cl_mem input = new_buffer(sizeof keys, keys);
    cl_mem output = new_buffer(sizeof sums, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof input, &input));
    CHECK(clSetKernelArg(kernel, 1, sizeof output, &output));
    CHECK(clSetKernelArg(kernel, 2, sizeof rounds, &rounds));
    launch(kernel, 128, 16);
    CHECK(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL));
    printf("sum 1 = %llx\n", (unsigned long long)sums[1]);
    clReleaseMemObject(input);
    clReleaseMemObject(output);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
