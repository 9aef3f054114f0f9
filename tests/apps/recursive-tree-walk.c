/* Walks a tree by recursion, which OpenCL C does not have. Node 0 is its own child. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source =
    "int weigh(global const int2 *children, int node)\n"
    "{\n"
    "    if (node < 0)\n"
    "        return 1;\n"
    "    return weigh(children, children[node].x) * 3 ^ weigh(children, children[node].y);\n"
    "}\n"
    "\n"
    "kernel void weigh_all(global const int2 *children, global int *weights)\n"
    "{\n"
    "    weights[get_global_id(0)] = weigh(children, 0);\n"
    "}\n";

int main(void)
{
    static cl_int2 nodes[4];
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "weigh_all");
    cl_mem children = new_buffer(sizeof nodes, nodes), weights = new_buffer(16, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof children, &children));
    CHECK(clSetKernelArg(kernel, 1, sizeof weights, &weights));
    launch(kernel, 4, 1);
    return clFinish(queue);
}
