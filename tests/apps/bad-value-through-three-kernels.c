/* A wild count passes through a kernel, a copy and a second kernel before it is an index. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

enum {
    ITEMS = 1024
};

static const char *source =
    "typedef struct { float weight; int count; } entry;\n"
    "kernel void pick(global int *sizes, global const int *extra, global const entry *entries)\n"
    "{\n"
    "    int i = get_global_id(0);\n"
    "    sizes[1023 - i] = entries[i].count + extra[i];\n"
    "}\n"
    "kernel void place(global int *slots, global const int *sizes, int stride, int n)\n"
    "{\n"
    "    int i = get_global_id(0);\n"
    "    if (i < n)\n"
    "        slots[i] = sizes[i] * stride;\n"
    "}\n"
    "kernel void store(global float *out, global const int *slots)\n"
    "{\n"
    "    out[slots[get_global_id(0)]] = 1;\n"
    "}\n";

static cl_kernel bound(cl_program program, const char *name, cl_mem first, cl_mem second)
{
    cl_kernel kernel = new_kernel(program, name);
    CHECK(clSetKernelArg(kernel, 0, sizeof first, &first));
    CHECK(clSetKernelArg(kernel, 1, sizeof second, &second));
    return kernel;
}

int main(void)
{
    static struct {
        cl_float weight;
        cl_int count;
    } table[ITEMS];
    static cl_int ones[ITEMS];
    for (int i = 0; i < ITEMS; i++) {
        table[i].weight = 0.5f;
        table[i].count = i % 7;
        ones[i] = 1;
    }
    table[300].count = 900000000;

    open_device();
    cl_program program = build(source, "");
    cl_mem entries = new_buffer(sizeof table, NULL);
    cl_mem sizes = new_buffer(sizeof ones, NULL);
    cl_mem moved = new_buffer(sizeof ones, ones);
    cl_mem slots = new_buffer(sizeof ones, NULL);
    CHECK(clEnqueueWriteBuffer(queue, entries, CL_TRUE, 0, sizeof table, table, 0, NULL, NULL));

    cl_kernel pick = bound(program, "pick", sizes, new_buffer(sizeof ones, ones));
    CHECK(clSetKernelArg(pick, 2, sizeof entries, &entries));
    launch(pick, ITEMS, 64);
    CHECK(clEnqueueCopyBuffer(queue, sizes, moved, 2048, 0, 2048, 0, NULL, NULL));

    cl_kernel place = bound(program, "place", slots, moved);
    CHECK(clSetKernelArg(place, 2, sizeof(cl_int), &(cl_int){2}));
    CHECK(clSetKernelArg(place, 3, sizeof(cl_int), &(cl_int){1000000}));
    launch(place, ITEMS, 64);

    launch(bound(program, "store", new_buffer(sizeof ones, NULL), slots), ITEMS, 64);
    return clFinish(queue);
}
