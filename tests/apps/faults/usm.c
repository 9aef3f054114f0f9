// Usage: usm WAY. Gathers through Intel's USM, as SYCL, oneDNN and OpenVINO allocate. The indices
// go from host memory to the device's by a copy, and the values are stored straight into shared.
//   sound   prints a sum               far     one index is far out of range
//   near    one is just past the end   inner   as far, with a pointer into an allocation
//   linked  as far, with the pointers in a struct in shared memory
//   refused gives a migration no flags
//   packed  as far, with the pointers in a struct that is passed by value
//   long    as far, after so many launches that the trace starts at a checkpoint
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>
#include <string.h>

#include "../host.h"

enum {
    COUNT = 256,
    BAD_ITEM = 130,
    LONG_RUN = 30000,
};

static const char *source =
    "kernel void gather(global int *out, global const int *values, global const int *order)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    out[i] += values[order[i]];\n"
    "}\n"
    "struct table { global const int *values; global const int *order; };\n"
    "kernel void gather_linked(global int *out, global const struct table *table)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    out[i] += table->values[table->order[i]];\n"
    "}\n"
    "struct addresses { ulong values, order; };\n"
    "kernel void gather_packed(global int *out, struct addresses at)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    out[i] += ((global int *)at.values)[((global int *)at.order)[i]];\n"
    "}\n";

static void *find(const char *name)
{
    cl_platform_id platform;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
    check(function ? CL_SUCCESS : CL_INVALID_OPERATION, name);
    return function;
}

#define USM(name) ((name##_fn)find(#name))

static void set_pointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    CHECK(USM(clSetKernelArgMemPointerINTEL)(kernel, index, pointer));
}

static cl_kernel kernel_with_table(cl_program program, int by_value, int *values, int *order)
{
    cl_kernel kernel = new_kernel(program, by_value ? "gather_packed" : "gather_linked");
    int **table = USM(clSharedMemAllocINTEL)(context, device, NULL, 2 * sizeof *table, 0, NULL);
    table[0] = values;
    table[1] = order;
    if (by_value)
        CHECK(clSetKernelArg(kernel, 1, 2 * sizeof *table, table));
    else
        set_pointer(kernel, 1, table);

    cl_bool yes = CL_TRUE;
    CHECK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes,
                              &yes));
    CHECK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, sizeof yes,
                              &yes));
    return kernel;
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "sound";
    size_t size = COUNT * sizeof(int);
    open_device();
    cl_program program = build(source, NULL);

    void *scratch = USM(clDeviceMemAllocINTEL)(context, device, NULL, size, 0, NULL);
    CHECK(USM(clEnqueueMemsetINTEL)(queue, scratch, 7, size, 0, NULL, NULL));
    CHECK(USM(clMemBlockingFreeINTEL)(context, scratch));

    int *staged = USM(clHostMemAllocINTEL)(context, NULL, size, 0, NULL);
    int *order = USM(clDeviceMemAllocINTEL)(context, device, NULL, size, 0, NULL);
    int *values = USM(clSharedMemAllocINTEL)(context, device, NULL, size, 0, NULL);
    int *out = USM(clDeviceMemAllocINTEL)(context, device, NULL, 2 * size, 0, NULL);
    for (int i = 0; i < COUNT; i++) {
        staged[i] = COUNT - 1 - i;
        values[i] = 10 * i;
    }

    int one = 1;
    CHECK(USM(clEnqueueMemFillINTEL)(queue, out, &one, sizeof one, 2 * size, 0, NULL, NULL));
    cl_mem_migration_flags to_host = strcmp(way, "refused") == 0 ? 0 : CL_MIGRATE_MEM_OBJECT_HOST;
    CHECK(USM(clEnqueueMigrateMemINTEL)(queue, values, size, to_host, 0, NULL, NULL));
    CHECK(USM(clEnqueueMemcpyINTEL)(queue, CL_TRUE, order, staged, size, 0, NULL, NULL));

    cl_kernel kernel = new_kernel(program, "gather");
    set_pointer(kernel, 1, values);
    set_pointer(kernel, 2, order);
    if (strcmp(way, "linked") == 0 || strcmp(way, "packed") == 0)
        kernel = kernel_with_table(program, strcmp(way, "packed") == 0, values, order);
    set_pointer(kernel, 0, strcmp(way, "inner") == 0 ? out + 3 : out);

    for (int i = 0; strcmp(way, "long") == 0 && i < LONG_RUN; i++) {
        launch(kernel, 1 + i % 2, 1);
        if (i % 1000 == 0)
            CHECK(clFinish(queue));
    }
    CHECK(clFinish(queue));

    if (strcmp(way, "sound") != 0)
        staged[BAD_ITEM] = strcmp(way, "near") == 0 ? COUNT : 2000000000;
    CHECK(USM(clEnqueueMemcpyINTEL)(queue, CL_FALSE, order + BAD_ITEM, staged + BAD_ITEM,
                                    sizeof(int), 0, NULL, NULL));
    launch(kernel, COUNT, 0);

    int results[2];
    CHECK(USM(clEnqueueMemcpyINTEL)(queue, CL_TRUE, results, out, sizeof results, 0, NULL, NULL));
    printf("%d %d\n", results[0], results[1]);
    CHECK(USM(clMemFreeINTEL)(context, out));
    return 0;
}
