/* The clone inherits both arguments, and only its launch reaches the wild index. */
#define CL_TARGET_OPENCL_VERSION 210
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "host.h"

static const char *source = "kernel void pick(global const int *picks, global int *marks)\n"
                            "{\n"
                            "    marks[picks[get_global_id(0)]] = 1;\n"
                            "}\n";

int main(void)
{
    int picks[64] = {[37] = -2000000000};
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "pick");
    cl_mem input = new_buffer(sizeof picks, picks), marks = new_buffer(256, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof input, &input));
    CHECK(clSetKernelArg(kernel, 1, sizeof marks, &marks));
    launch(kernel, 16, 0);
    launch(clCloneKernel(kernel, NULL), 64, 0);
    return clFinish(queue);
}
