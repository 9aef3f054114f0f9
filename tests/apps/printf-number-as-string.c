/* Prints a number with %s, which takes it for an address. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "kernel void report(global const long *codes)\n"
                            "{\n"
                            "    printf(\"state %s\\n\", codes[0]);\n"
                            "}\n";

int main(void)
{
    cl_long code = 7;
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "report");
    cl_mem codes = new_buffer(sizeof code, &code);
    CHECK(clSetKernelArg(kernel, 0, sizeof codes, &codes));
    launch(kernel, 1, 1);
    return clFinish(queue);
}
