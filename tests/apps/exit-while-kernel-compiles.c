/* Queues a last batch of kernels and leaves main without waiting; a slow exit handler then closes a
 * journal. LLVM's statics are destroyed while a driver thread is still compiling; the crash depends
 * on timing. */
#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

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

static void close_journal(void)
{
    struct timespec slow_disk = {0, 400 * 1000 * 1000};
    fflush(stdout);
    nanosleep(&slow_disk, NULL);
}

int main(void)
{
    cl_float step = 0.5f, gain = 1.01f;
    atexit(close_journal);
    open_device();
    cl_program program = build(source, "");
    cl_kernel ramp = new_kernel(program, "ramp");
    cl_kernel amplify = new_kernel(program, "amplify");
    cl_mem block = new_buffer(4096 * sizeof(float), NULL);
    CHECK(clSetKernelArg(ramp, 0, sizeof block, &block));
    CHECK(clSetKernelArg(ramp, 1, sizeof step, &step));
    CHECK(clSetKernelArg(amplify, 0, sizeof block, &block));
    CHECK(clSetKernelArg(amplify, 1, sizeof gain, &gain));
    launch(ramp, 4096, 64);
    CHECK(clFinish(queue));
    for (size_t group = 2; group <= 256; group *= 2)
        launch(amplify, 4096, group);
    CHECK(clFlush(queue));
    puts("batch submitted");
    clReleaseMemObject(block);
    clReleaseKernel(ramp);
    clReleaseKernel(amplify);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
