/*
 * One kernel with two bugs. The first argument, "price" or "amount", says which lookup gets a wild
 * index; "far" after it makes the address one that the processor refuses with a protection fault.
 */
#include <string.h>

#include "host.h"

static const char *const source =
    "kernel void total(global const long *rows, global const float *prices,\n"
    "                  global const float *amounts, global float *totals)\n"
    "{\n"
    "    float price = prices[rows[0]];\n"
    "    float amount = amounts[rows[1]];\n"
    "    totals[get_global_id(0)] = price * amount;\n"
    "}\n";

int main(int argc, char **argv)
{
    cl_long rows[2] = {0, 0};
    int is_amount = argc > 1 && strcmp(argv[1], "amount") == 0;
    int is_far = argc > 2 && strcmp(argv[2], "far") == 0;
    rows[is_amount] = is_far ? 1L << 46 : 1L << 38;

    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "total");
    cl_mem buffers[] = {new_buffer(sizeof rows, rows), new_buffer(256, NULL), new_buffer(256, NULL),
                        new_buffer(256, NULL)};
    for (int i = 0; i < 4; i++)
        CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    launch(kernel, 64, 0);
    CHECK(clFinish(queue));
}
