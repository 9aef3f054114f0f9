/* A kernel faults on memory that Intel's USM extension allocated and bound. */
#include "host.h"

#include <CL/cl_ext.h>
#include <CL/cl_icd.h>
#include <string.h>

enum {
    MANY_LAUNCHES = 30000
};

static const char *source = "kernel void put(global int *table, int at) { table[at] = 1; }\n";

/* Every object starts with its driver's table, which leads past the loader and its layers. */
static void *find(const char *name, int past_loader)
{
    cl_platform_id platform;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    if (past_loader)
        return (*(cl_icd_dispatch **)platform)
            ->clGetExtensionFunctionAddressForPlatform(platform, name);
    return clGetExtensionFunctionAddressForPlatform(platform, name);
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "";
    open_device();
    int past_loader = strcmp(way, "past-loader") == 0;
    clSharedMemAllocINTEL_fn allocate = find("clSharedMemAllocINTEL", past_loader);
    clSetKernelArgMemPointerINTEL_fn bind = find("clSetKernelArgMemPointerINTEL", past_loader);

    cl_kernel kernel = new_kernel(build(source, ""), "put");
    if (strcmp(way, "null-first") == 0)
        CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
    CHECK(bind(kernel, 0, allocate(context, device, NULL, 256, 0, NULL)));
    CHECK(clSetKernelArg(kernel, 1, sizeof(int), &(int){0}));

    for (int i = 0; strcmp(way, "long-run") == 0 && i < MANY_LAUNCHES; i++) {
        launch(kernel, 1, 0);
        if (i % 100 == 0)
            CHECK(clFinish(queue));
    }
    CHECK(clSetKernelArg(kernel, 1, sizeof(int), &(int){1900000000}));
    launch(kernel, 1, 0);
    CHECK(clFinish(queue));
}
