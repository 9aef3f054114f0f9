/* Gives a buffer its own memory to use in place, and unmaps that before the kernel runs. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <sys/mman.h>

static const char *source =
    "kernel void count_up(global int *out) { out[get_global_id(0)] += 1; }\n";

int main(void)
{
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "count_up");
    size_t size = 1 << 26;
    cl_int err;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cl_mem out = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, size, memory, &err);
    check(err, "clCreateBuffer");
    CHECK(clRetainMemObject(out));
    CHECK(clReleaseMemObject(out));
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    launch(kernel, 64, 16);
    CHECK(clFinish(queue));
    munmap(memory, size);
    launch(kernel, 64, 16);
    return clFinish(queue);
}
