/* Runs several gain passes that all name the event of the initial fill in their wait list.
 * That event is released after the first pass, so the later passes wait on freed memory. */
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
    static float samples[1024];
    size_t count = 1024;
    cl_float step = 0.5f, gain = 1.1f;
    cl_event filled;
    open_device();
    cl_program program = build(source, "");
    cl_kernel ramp = new_kernel(program, "ramp");
    cl_kernel amplify = new_kernel(program, "amplify");
    cl_mem block = new_buffer(sizeof samples, NULL);
    CHECK(clSetKernelArg(ramp, 0, sizeof block, &block));
    CHECK(clSetKernelArg(ramp, 1, sizeof step, &step));
    CHECK(clSetKernelArg(amplify, 0, sizeof block, &block));
    CHECK(clSetKernelArg(amplify, 1, sizeof gain, &gain));
    CHECK(clEnqueueNDRangeKernel(queue, ramp, 1, NULL, &count, NULL, 0, NULL, &filled));
    for (int pass = 0; pass < 8; pass++) {
        CHECK(clEnqueueNDRangeKernel(queue, amplify, 1, NULL, &count, NULL, 1, &filled, NULL));
        CHECK(clFinish(queue));
        if (pass == 0)
            CHECK(clReleaseEvent(filled));
    }
    CHECK(clEnqueueReadBuffer(queue, block, CL_TRUE, 0, sizeof samples, samples, 0, NULL, NULL));
    printf("sample 3 = %g\n", samples[3]);
    clReleaseMemObject(block);
    clReleaseKernel(ramp);
    clReleaseKernel(amplify);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
