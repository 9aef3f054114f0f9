/* The source has an error, on a line that #line numbers, and the program gives up. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

int main(void)
{
    const char *source = "#line 40 \"sums.cl\"\n"
                         "kernel void sum(global int *out)\n"
                         "{ *out = total; }\n";
    open_device();
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS)
        abort();
}
