/* The library embeds crashtool, so every application that uses it reports its crashes. */
#include "tally.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <crashtool.h>
#include <stdio.h>
#include <stdlib.h>

/* The bug: nothing checks that a value has a bin. */
static const char *source = "kernel void tally(global const int *values, global int *bins)\n"
                            "{\n"
                            "    atomic_inc(&bins[values[get_global_id(0)]]);\n"
                            "}\n";

static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;

static void start_crash_reports(void)
{
    crashtool_start("libtally", "1.4.2");

    /* A real library would have its server built in, and would ask its user once. */
    crashtool_set_server(getenv("TALLY_CRASH_SERVER"), getenv("TALLY_CRASH_TOKEN"));
    if (getenv("TALLY_SEND_CRASHES"))
        crashtool_set_consent(CRASHTOOL_CONSENT_SOURCE);
}

static cl_int open_device(void)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_int status = clGetPlatformIDs(1, &platform, NULL);
    if (status == CL_SUCCESS)
        status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    if (status != CL_SUCCESS)
        return status;

    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, NULL, NULL, NULL);
    kernel = clCreateKernel(program, "tally", &status);
    return status;
}

static cl_mem copy_to_device(const int *data, size_t count)
{
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof *data, (void *)data, NULL);
}

int tally(const int *values, size_t count, int *bins, size_t bin_count)
{
    cl_int status = CL_SUCCESS;
    if (!kernel) {
        start_crash_reports();
        status = open_device();
    }
    if (status != CL_SUCCESS)
        return status;

    char text[32];
    snprintf(text, sizeof text, "%zu", bin_count);
    crashtool_annotate("bins", text);

    cl_mem input = copy_to_device(values, count);
    cl_mem output = copy_to_device(bins, bin_count);
    clSetKernelArg(kernel, 0, sizeof input, &input);
    clSetKernelArg(kernel, 1, sizeof output, &output);
    status = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
    if (status == CL_SUCCESS) {
        status = clEnqueueReadBuffer(queue, output, CL_TRUE, 0, bin_count * sizeof *bins, bins, 0,
                                     NULL, NULL);
    }

    clReleaseMemObject(input);
    clReleaseMemObject(output);
    return status;
}
