/* Runs a gain stage twice and releases its buffer in between without binding a new one.
 * A kernel holds no reference to its arguments, so the second enqueue uses a freed cl_mem. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <stdio.h>
#include <stdlib.h>

static const char *source = "float limit(float x, float bound)\n"
                            "{\n"
                            "    return fmin(fmax(x, -bound), bound);\n"
                            "}\n"
                            "\n"
                            "kernel void ramp(global float *data, float step)\n"
                            "{\n"
                            "    size_t i = get_global_id(0);\n"
                            "    data[i] = step * (float)(i % 1024);\n"
                            "}\n"
                            "\n"
                            "kernel void amplify(global float *data, float gain)\n"
                            "{\n"
                            "    size_t i = get_global_id(0);\n"
                            "    float x = data[i] * gain;\n"
                            "    if (isnan(x))\n"
                            "        x = 0.0f;\n"
                            "    data[i] = limit(x, 1000.0f);\n"
                            "}\n";

int main(void)
{
    static float samples[4096];
    cl_float step = 0.5f, gain = 2.0f;
    open_device();
    cl_program program = build(source, "");
    cl_kernel ramp = new_kernel(program, "ramp");
    cl_kernel amplify = new_kernel(program, "amplify");
    cl_mem block = new_buffer(sizeof samples, NULL);
    CHECK(clSetKernelArg(ramp, 0, sizeof block, &block));
    CHECK(clSetKernelArg(ramp, 1, sizeof step, &step));
    CHECK(clSetKernelArg(amplify, 0, sizeof block, &block));
    CHECK(clSetKernelArg(amplify, 1, sizeof gain, &gain));
    launch(ramp, 4096, 64);
    launch(amplify, 4096, 64);
    CHECK(clEnqueueReadBuffer(queue, block, CL_TRUE, 0, sizeof samples, samples, 0, NULL, NULL));
    CHECK(clFinish(queue));
    printf("first pass: %g\n", samples[3]);
    CHECK(clReleaseMemObject(block));
    gain = 0.5f;
    CHECK(clSetKernelArg(amplify, 1, sizeof gain, &gain));
    launch(amplify, 4096, 64);
    CHECK(clFinish(queue));
    clReleaseKernel(ramp);
    clReleaseKernel(amplify);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
