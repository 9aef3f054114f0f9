/* An empty district's share is 0/0. A plain cast makes an index of that NaN, for a later kernel.
 * The checker converts it to 0 and sees nothing. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "kernel void grade(global const float *voters, global int *grades)\n"
                            "{\n"
                            "    size_t i = get_global_id(0);\n"
                            "    int percent = 50 * voters[i] / voters[i];\n"
                            "    grades[i] = percent;\n"
                            "}\n"
                            "kernel void tally(global const int *grades, global int *counts)\n"
                            "{\n"
                            "    counts[grades[get_global_id(0)]] = 1;\n"
                            "}\n";

int main(void)
{
    float voters[128];
    for (int i = 0; i < 128; i++)
        voters[i] = i == 77 ? 0 : 1000;

    open_device();
    cl_program program = build(source, "");
    cl_kernel grade = new_kernel(program, "grade"), tally = new_kernel(program, "tally");
    cl_mem input = new_buffer(sizeof voters, voters);
    cl_mem grades = new_buffer(512, NULL), counts = new_buffer(512, NULL);
    CHECK(clSetKernelArg(grade, 0, sizeof input, &input));
    CHECK(clSetKernelArg(grade, 1, sizeof grades, &grades));
    CHECK(clSetKernelArg(tally, 0, sizeof grades, &grades));
    CHECK(clSetKernelArg(tally, 1, sizeof counts, &counts));
    launch(grade, 128, 0);
    launch(tally, 128, 0);
    return clFinish(queue);
}
