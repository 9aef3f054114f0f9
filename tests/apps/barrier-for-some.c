/* Only the first work-item of each group reaches the barrier. The program then gives up on the
 * result. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "kernel void settle(global volatile int *flags)\n"
                            "{\n"
                            "    flags[get_global_id(0)] = 1;\n"
                            "    if (get_local_id(0) == 0)\n"
                            "        barrier(CLK_GLOBAL_MEM_FENCE);\n"
                            "}\n";

int main(void)
{
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "settle");
    cl_mem flags = new_buffer(64, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof flags, &flags));
    launch(kernel, 16, 4);
    CHECK(clFinish(queue));
    abort();
}
