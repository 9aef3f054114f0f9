/* Holds a kernel behind a user event and lets a completion callback drop the last reference to a
 * second one. That is allowed, but older PoCL goes on using the event after the callback has freed
 * it. */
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

static void CL_CALLBACK on_ready(cl_event ready, cl_int status, void *gate)
{
    clSetUserEventStatus(gate, status);
    clReleaseEvent(ready);
}

int main(void)
{
    static float samples[256];
    size_t count = 256;
    cl_float step = 0.5f;
    cl_int err;
    open_device();
    cl_program program = build(source, "");
    cl_kernel ramp = new_kernel(program, "ramp");
    cl_mem block = new_buffer(sizeof samples, NULL);
    CHECK(clSetKernelArg(ramp, 0, sizeof block, &block));
    CHECK(clSetKernelArg(ramp, 1, sizeof step, &step));
    cl_event ready = clCreateUserEvent(context, &err);
    check(err, "clCreateUserEvent");
    cl_event gate = clCreateUserEvent(context, &err);
    check(err, "clCreateUserEvent");
    CHECK(clEnqueueNDRangeKernel(queue, ramp, 1, NULL, &count, NULL, 1, &gate, NULL));
    CHECK(clSetEventCallback(ready, CL_COMPLETE, on_ready, gate));
    CHECK(clSetUserEventStatus(ready, CL_COMPLETE));
    CHECK(clEnqueueReadBuffer(queue, block, CL_TRUE, 0, sizeof samples, samples, 0, NULL, NULL));
    printf("sample 3 = %g\n", samples[3]);
    clReleaseEvent(gate);
    clReleaseMemObject(block);
    clReleaseKernel(ramp);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
