/* Reads a table with a stride in bytes where one in elements is meant, some megabytes past its end.
 * That faults only as nothing is mapped there, which a smaller program need not keep. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <sys/mman.h>

static const char *source =
    "kernel void column(global const float *table, global float *out, uint stride, int back)\n"
    "{\n"
    "    long row = get_global_id(0);\n"
    "    float first = table[back ? -row * stride : row * stride];\n"
    "    out[row] = first > 0 ? sqrt(first) : 0;\n"
    "}\n";

int main(int argc, char **argv)
{
    (void)argv;
    size_t size = 4096, gap = 32 << 20;
    char *pages = mmap(NULL, gap + size + gap, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + gap, size, PROT_READ | PROT_WRITE);

    cl_int status, back = argc > 1;
    cl_uint stride = 1 << 18;
    open_device();
    cl_kernel column = new_kernel(build(source, ""), "column");
    cl_mem table = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, size, pages + gap, &status);
    check(status, "clCreateBuffer");
    cl_mem out = new_buffer(4 * sizeof(float), NULL);
    CHECK(clSetKernelArg(column, 0, sizeof table, &table));
    CHECK(clSetKernelArg(column, 1, sizeof out, &out));
    CHECK(clSetKernelArg(column, 2, sizeof stride, &stride));
    CHECK(clSetKernelArg(column, 3, sizeof back, &back));
    launch(column, 4, 4);
    return clFinish(queue);
}
