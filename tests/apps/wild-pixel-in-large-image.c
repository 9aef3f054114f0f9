/* Recolours a million pixels through a palette, in tiles. One uploaded pixel, at x 700 and y
 * 413, is no palette entry, and the launch is too large to check whole. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source =
    "kernel void recolour(global const int *pixels, global const float *palette, global float "
    "*out)\n"
    "{\n"
    "    local float tile[8][8];\n"
    "    size_t x = get_group_id(0) * get_local_size(0) + get_local_id(0);\n"
    "    size_t at = get_global_id(1) * get_global_size(0) + x;\n"
    "    int entry = pixels[at];\n"
    "    tile[get_local_id(1)][get_local_id(0)] = palette[entry];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    out[at] = tile[get_local_id(0)][get_local_id(1)];\n"
    "}\n";

int main(void)
{
    static cl_int image[1024][1024];
    static cl_float colours[16];
    size_t global[] = {1024, 1024}, local[] = {8, 8};
    image[413][700] = -2000000000;
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "recolour");
    cl_mem pixels = new_buffer(sizeof image, NULL);
    cl_mem palette = new_buffer(sizeof colours, colours);
    cl_mem out = new_buffer(sizeof image, NULL);
    CHECK(clEnqueueWriteBuffer(queue, pixels, CL_TRUE, 0, sizeof image, image, 0, NULL, NULL));
    CHECK(clSetKernelArg(kernel, 0, sizeof pixels, &pixels));
    CHECK(clSetKernelArg(kernel, 1, sizeof palette, &palette));
    CHECK(clSetKernelArg(kernel, 2, sizeof out, &out));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL));
    return clFinish(queue);
}
