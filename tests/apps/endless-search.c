/* Searches a ring for a key that is not in it, so that the kernel ends on no driver. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "kernel void search(global volatile int *ring, int key)\n"
                            "{\n"
                            "    int at = 0;\n"
                            "    while (ring[at] != key)\n"
                            "        at = (at + 1) % 16;\n"
                            "    ring[0] = at;\n"
                            "}\n";

int main(void)
{
    static cl_int keys[16];
    cl_int key = 5;
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "search");
    cl_mem ring = new_buffer(sizeof keys, keys);
    CHECK(clSetKernelArg(kernel, 0, sizeof ring, &ring));
    CHECK(clSetKernelArg(kernel, 1, sizeof key, &key));
    launch(kernel, 1, 1);
    return clFinish(queue);
}
