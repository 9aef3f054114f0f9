/* Only PoCL compiles the wild store, so only it fails. That is no evidence against the driver. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "kernel void mark(global int *out)\n"
                            "{\n"
                            "#ifdef POCL_DEVICE_ADDRESS_BITS\n"
                            "    out -= 1L << 36;\n"
                            "#endif\n"
                            "    out[get_global_id(0)] = 1;\n"
                            "}\n";

int main(void)
{
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "mark");
    cl_mem out = new_buffer(256, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    launch(kernel, 64, 0);
    return clFinish(queue);
}
