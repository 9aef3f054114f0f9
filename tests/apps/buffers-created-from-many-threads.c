/* Four threads create and release scratch buffers in one context before a kernel runs.
 * The API allows that, but Oclgrind keeps its allocation tables without a lock and corrupts its
 * heap. */
#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <pthread.h>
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

static void *churn(void *unused)
{
    for (int round = 0; round < 400; round++) {
        cl_mem scratch[32];
        for (int i = 0; i < 32; i++)
            scratch[i] = new_buffer(256 + 64 * i, NULL);
        for (int i = 0; i < 32; i++)
            clReleaseMemObject(scratch[i]);
    }
    return unused;
}

int main(void)
{
    static float samples[256];
    pthread_t threads[4];
    cl_float step = 0.5f;
    open_device();
    cl_program program = build(source, "");
    cl_kernel ramp = new_kernel(program, "ramp");
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, churn, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    cl_mem block = new_buffer(sizeof samples, NULL);
    CHECK(clSetKernelArg(ramp, 0, sizeof block, &block));
    CHECK(clSetKernelArg(ramp, 1, sizeof step, &step));
    launch(ramp, 256, 64);
    CHECK(clEnqueueReadBuffer(queue, block, CL_TRUE, 0, sizeof samples, samples, 0, NULL, NULL));
    printf("sample 3 = %g\n", samples[3]);
    clReleaseMemObject(block);
    clReleaseKernel(ramp);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
