/* Saves a program binary as an application cache would and loads it again, cut short as by a full
 * disk. The driver trusts the lengths inside the binary and crashes instead of returning
 * CL_INVALID_BINARY. */
#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    static float samples[256];
    cl_float step = 0.5f;
    size_t size;
    cl_int err;
    open_device();
    cl_program original = build(source, "");
    CHECK(clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    CHECK(clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    clReleaseProgram(original);
    size_t stored = size / 3;
    unsigned char *cached = calloc(1, size);
    memcpy(cached, binary, stored);
    free(binary);
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &stored,
                                                   (const unsigned char **)&cached, NULL, &err);
    check(err, "clCreateProgramWithBinary");
    CHECK(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel ramp = new_kernel(program, "ramp");
    cl_mem block = new_buffer(sizeof samples, NULL);
    CHECK(clSetKernelArg(ramp, 0, sizeof block, &block));
    CHECK(clSetKernelArg(ramp, 1, sizeof step, &step));
    launch(ramp, 256, 64);
    CHECK(clEnqueueReadBuffer(queue, block, CL_TRUE, 0, sizeof samples, samples, 0, NULL, NULL));
    printf("sample 3 = %g\n", samples[3]);
    clReleaseMemObject(block);
    clReleaseKernel(ramp);
    clReleaseProgram(program);
    free(cached);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
