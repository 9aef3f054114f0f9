/* One work-item probes a full hash table for a key that it lacks. Others take long, but end. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "int find(global const int *table, int key, int *probes)\n"
                            "{\n"
                            "    int slot = key & 7, steps = 0;\n"
                            "#pragma unroll 2\n"
                            "    for (; table[slot] != key; steps++)\n"
                            "        slot = (slot + 1) & 7;\n"
                            "    *probes = steps;\n"
                            "    return slot;\n"
                            "}\n"
                            "kernel void look_up(global const int *table, global int *keys)\n"
                            "{\n"
                            "    int i = get_global_id(0), probes;\n"
                            "    uint noise = 1;\n"
                            "    for (int round = 0; round < (i == 2 ? 3000000 : 3); round++)\n"
                            "        noise = noise * noise + 7;\n"
                            "    keys[i] = find(table, keys[i], &probes) + probes + noise;\n"
                            "}\n";

int main(void)
{
    cl_int entries[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    cl_int sought[64] = {[37] = 99};
    open_device();
    cl_kernel kernel = new_kernel(build(source, "-cl-std=CL1.1"), "look_up");
    cl_mem table = new_buffer(sizeof entries, entries);
    cl_mem keys = new_buffer(sizeof sought, sought);
    CHECK(clSetKernelArg(kernel, 0, sizeof table, &table));
    CHECK(clSetKernelArg(kernel, 1, sizeof keys, &keys));
    launch(kernel, 64, 8);
    return clFinish(queue);
}
