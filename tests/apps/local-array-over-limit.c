/* Declares a 64 MiB tile in local memory, with its size behind a macro. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "#define SIDE (1 << 11)\n"
                            "kernel void transpose(global float4 *cells)\n"
                            "{\n"
                            "    local float4 tile[SIDE][SIDE];\n"
                            "    size_t i = get_local_id(0);\n"
                            "    tile[SIDE - 1 - i * 31][i] = cells[i];\n"
                            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "    cells[i] = tile[SIDE - 1 - (63 - i) * 31][63 - i];\n"
                            "}\n";

int main(void)
{
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "transpose");
    cl_mem cells = new_buffer(1024, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof cells, &cells));
    size_t count = 64;
    if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, &count, 0, NULL, NULL) != CL_SUCCESS)
        abort();
    return clFinish(queue);
}
