/* Scatters values within shared virtual memory, which the checker cannot run. Slot 21 is far out
 * of range. */
#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "host.h"

static const char *source = "kernel void scatter(global const long *slots, global int *table)\n"
                            "{\n"
                            "    size_t i = get_global_id(0);\n"
                            "    table[slots[i]] = i;\n"
                            "}\n";

int main(void)
{
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "scatter");
    cl_long *slots = clSVMAlloc(context, CL_MEM_READ_WRITE, 64 * sizeof *slots, 0);
    cl_int *table = clSVMAlloc(context, CL_MEM_READ_WRITE, 64 * sizeof *table, 0);
    CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, slots, 64 * sizeof *slots, 0, NULL, NULL));
    for (int i = 0; i < 64; i++)
        slots[i] = i == 21 ? -(1L << 38) : i;
    CHECK(clEnqueueSVMUnmap(queue, slots, 0, NULL, NULL));
    CHECK(clSetKernelArgSVMPointer(kernel, 0, slots));
    CHECK(clSetKernelArgSVMPointer(kernel, 1, table));
    launch(kernel, 64, 16);
    return clFinish(queue);
}
