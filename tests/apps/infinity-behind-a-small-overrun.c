/* Work-item 3 reads one element past `edges`, which does no harm. What faults is work-item 40's
 * index into a local array, which is an infinity converted. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "kernel void bin(global const float *sizes, global const int *edges,\n"
                            "                global int *out)\n"
                            "{\n"
                            "    local volatile int bins[32];\n"
                            "    size_t i = get_global_id(0);\n"
                            "    out[i] = edges[i == 3 ? 8 : 0];\n"
                            "    bins[(int)(1024 / sizes[i])] = 1;\n"
                            "}\n";

int main(void)
{
    float sizes[64];
    for (int i = 0; i < 64; i++)
        sizes[i] = i == 40 ? 0 : 256;

    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "bin");
    cl_mem buffers[] = {new_buffer(sizeof sizes, sizes), new_buffer(32, NULL),
                        new_buffer(256, NULL)};
    for (int i = 0; i < 3; i++)
        CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    launch(kernel, 64, 16);
    return clFinish(queue);
}
