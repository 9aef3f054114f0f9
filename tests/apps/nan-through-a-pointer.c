/* An index that is a NaN converted goes through a pointer to a constant table, so no array's bounds
 * show it. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "constant int steps[4] = {1, 3, 9, 27};\n"
                            "int look_up(constant int *table, float at)\n"
                            "{\n"
                            "    return *(table + (int)at);\n"
                            "}\n"
                            "kernel void climb(global float *heights)\n"
                            "{\n"
                            "    size_t i = get_global_id(0);\n"
                            "    heights[i] = look_up(steps, sqrt(heights[i]));\n"
                            "}\n";

int main(void)
{
    float heights[16] = {[5] = -1};
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "climb");
    cl_mem buffer = new_buffer(sizeof heights, heights);
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    launch(kernel, 16, 0);
    return clFinish(queue);
}
