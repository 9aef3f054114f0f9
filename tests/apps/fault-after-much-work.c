/* Usage: fault-after-much-work LAUNCHES MEBIBYTES. Uploads a table, stirs it with many launches
 * that each have a new argument, and then uses an entry as a wild index. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "kernel void stir(global uint *table, uint salt, ulong stride)\n"
                            "{\n"
                            "    size_t i = get_global_id(0);\n"
                            "    table[i + (table[i] | 1) * stride] += salt;\n"
                            "}\n";

int main(int argc, char **argv)
{
    cl_uint launches = argc > 2 ? strtoul(argv[1], NULL, 10) : 10;
    size_t size = (argc > 2 ? strtoul(argv[2], NULL, 10) : 1) << 20;
    cl_uint *entries = malloc(size);
    for (size_t i = 0; i < size / sizeof *entries; i++)
        entries[i] = i * 2654435761u;

    open_device();
    cl_kernel stir = new_kernel(build(source, ""), "stir");
    cl_mem table = new_buffer(size, entries);
    free(entries);
    CHECK(clSetKernelArg(stir, 0, sizeof table, &table));

    for (cl_uint salt = 0; salt <= launches; salt++) {
        cl_ulong stride = salt == launches ? 1ul << 40 : 0;
        CHECK(clSetKernelArg(stir, 1, sizeof salt, &salt));
        CHECK(clSetKernelArg(stir, 2, sizeof stride, &stride));
        launch(stir, 64, 64);
        if (salt % 100 == 99)
            CHECK(clFinish(queue));
    }
    return clFinish(queue);
}
