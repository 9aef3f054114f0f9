/* Uploads a 64 MiB table from a temporary array with a non-blocking write queued behind a kernel.
 * The array is freed, and so unmapped, before the driver has copied it. */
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
    size_t count = 16u << 20;
    cl_float step = 0.5f, gain = 2.0f, head[4];
    open_device();
    cl_program program = build(source, "");
    cl_kernel ramp = new_kernel(program, "ramp");
    cl_kernel amplify = new_kernel(program, "amplify");
    cl_mem window = new_buffer(4096 * sizeof(float), NULL);
    cl_mem table = new_buffer(count * sizeof(float), NULL);
    CHECK(clSetKernelArg(ramp, 0, sizeof window, &window));
    CHECK(clSetKernelArg(ramp, 1, sizeof step, &step));
    CHECK(clSetKernelArg(amplify, 0, sizeof table, &table));
    CHECK(clSetKernelArg(amplify, 1, sizeof gain, &gain));
    float *staging = malloc(count * sizeof *staging);
    for (size_t i = 0; i < count; i++)
        staging[i] = i % 100;
    launch(ramp, 4096, 64);
    CHECK(clEnqueueWriteBuffer(queue, table, CL_FALSE, 0, count * sizeof *staging, staging, 0, NULL,
                               NULL));
    free(staging);
    launch(amplify, 4096, 64);
    CHECK(clEnqueueReadBuffer(queue, table, CL_TRUE, 0, sizeof head, head, 0, NULL, NULL));
    printf("entry 3 = %g\n", head[3]);
    clReleaseMemObject(window);
    clReleaseMemObject(table);
    clReleaseKernel(ramp);
    clReleaseKernel(amplify);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
