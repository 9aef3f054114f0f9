/* Compiles a kernel and a helper library separately and links them.
 * The units disagree on the parameters of tone_map; the link succeeds, and PoCL aborts on an
 * undefined symbol at launch. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <stdio.h>
#include <stdlib.h>

static const char *library =
    "float to_linear(float c)\n"
    "{\n"
    "    return c <= 0.04045f ? c / 12.92f : pow((c + 0.055f) / 1.055f, 2.4f);\n"
    "}\n"
    "\n"
    "float tone_map(float c, global const float *white)\n"
    "{\n"
    "    return c * (1.0f + c / (white[0] * white[0])) / (1.0f + c);\n"
    "}\n";

static const char *source = "float to_linear(float c);\n"
                            "float tone_map(float c, long white);\n"
                            "\n"
                            "kernel void expose(global float *pixels, float stops)\n"
                            "{\n"
                            "    size_t i = get_global_id(0);\n"
                            "    float c = to_linear(pixels[i]);\n"
                            "    c *= exp2(stops);\n"
                            "    pixels[i] = tone_map(c, 4);\n"
                            "}\n";

static cl_program compile(const char *text)
{
    cl_int err;
    cl_program unit = clCreateProgramWithSource(context, 1, &text, NULL, &err);
    check(err, "clCreateProgramWithSource");
    CHECK(clCompileProgram(unit, 1, &device, "", 0, NULL, NULL, NULL, NULL));
    return unit;
}

int main(void)
{
    static float pixels[256];
    cl_float stops = 1.5f;
    cl_int err;
    for (int i = 0; i < 256; i++)
        pixels[i] = i / 255.0f;
    open_device();
    cl_program units[2] = {compile(source), compile(library)};
    cl_program program = clLinkProgram(context, 1, &device, "", 2, units, NULL, NULL, &err);
    check(err, "clLinkProgram");
    cl_kernel kernel = new_kernel(program, "expose");
    cl_mem data = new_buffer(sizeof pixels, pixels);
    CHECK(clSetKernelArg(kernel, 0, sizeof data, &data));
    CHECK(clSetKernelArg(kernel, 1, sizeof stops, &stops));
    launch(kernel, 256, 64);
    CHECK(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, sizeof pixels, pixels, 0, NULL, NULL));
    printf("pixel 128 = %g\n", pixels[128]);
    clReleaseMemObject(data);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseProgram(units[0]);
    clReleaseProgram(units[1]);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
