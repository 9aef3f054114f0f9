/* Uses records that follow a 4-byte file header in place, though their float4 needs 16. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "typedef struct {\n"
                            "    float4 position;\n"
                            "    float4 velocity;\n"
                            "} body;\n"
                            "\n"
                            "kernel void advance(global body *bodies)\n"
                            "{\n"
                            "    size_t i = get_global_id(0);\n"
                            "    bodies[i].position += bodies[i].velocity;\n"
                            "}\n";

int main(void)
{
    static _Alignas(128) char file[4 + 64 * 32];
    cl_int err;
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "advance");
    cl_mem bodies = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof file - 4, file + 4, &err);
    check(err, "clCreateBuffer");
    CHECK(clSetKernelArg(kernel, 0, sizeof bodies, &bodies));
    launch(kernel, 64, 16);
    return clFinish(queue);
}
