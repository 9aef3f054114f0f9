// Stores at the index that its argument gives, and handles errors as a GPU program has to.
#define CL_TARGET_OPENCL_VERSION 120
#include "../host.h"

static const char *source = "kernel void scatter(global int *out, int index)\n"
                            "{\n"
                            "    out[index] = 1;\n"
                            "}\n";

int main(int argc, char **argv)
{
    int index = argc > 1 ? atoi(argv[1]) : 0;
    size_t items = argc > 2 ? (size_t)atol(argv[2]) : 1;
    int values[64] = {0};

    open_device();
    cl_mem out = new_buffer(sizeof values, values);
    cl_kernel kernel = new_kernel(build(source, NULL), "scatter");
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    CHECK(clSetKernelArg(kernel, 1, sizeof index, &index));

    printf("launch: %d\n",
           clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    printf("finish: %d\n", clFinish(queue));
    cl_int status =
        clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    printf("read: %d\n", status);
    return status == CL_SUCCESS ? 0 : 1;
}
