/* Rounds a launch of 1000 items up to 1024 and stores one result per work-item.
 * The kernel has no bounds test, so it overwrites heap headers and the abort comes later, in
 * free(). */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <stdio.h>
#include <stdlib.h>

static const char *source = "uint scramble(uint x)\n"
                            "{\n"
                            "    x ^= x >> 15;\n"
                            "    x *= 0x2c1b3c6du;\n"
                            "    x ^= x >> 12;\n"
                            "    return x | 0x01010101u;\n"
                            "}\n"
                            "\n"
                            "kernel void tokens(global uint4 *out, uint seed, uint count)\n"
                            "{\n"
                            "    uint i = get_global_id(0);\n"
                            "    uint a = scramble(seed + i);\n"
                            "    uint b = scramble(a + count);\n"
                            "    uint c = scramble(b);\n"
                            "    out[i] = (uint4)(a, b, c, a ^ c);\n"
                            "}\n";

int main(void)
{
    static cl_uint4 tokens[1000];
    cl_uint seed = 99, count = 1000;
    size_t group = 64, rounded = (count + group - 1) / group * group;
    cl_int err;
    cl_uint4 *storage = aligned_alloc(128, sizeof tokens);
    char *notes = calloc(1, 20000);
    open_device();
    cl_program program = build(source, "");
    cl_kernel kernel = new_kernel(program, "tokens");
    cl_mem output = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof tokens, storage, &err);
    check(err, "clCreateBuffer");
    CHECK(clSetKernelArg(kernel, 0, sizeof output, &output));
    CHECK(clSetKernelArg(kernel, 1, sizeof seed, &seed));
    CHECK(clSetKernelArg(kernel, 2, sizeof count, &count));
    launch(kernel, rounded, group);
    CHECK(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, sizeof tokens, tokens, 0, NULL, NULL));
    CHECK(clFinish(queue));
    fprintf(stderr, "token 0 = %08x\n", tokens[0].s[0]);
    clReleaseMemObject(output);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    free(notes);
    free(storage);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
