/* A scalar argument sends the index into a constant table far away, inside a macro, in a source
 * that names its file with #line. `gains` holds the same number by chance. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source = "/* put here by the host */\n"
                            "#line 1 \"levels.cl\"\n"
                            "#define PICK(table, at) table[at]\n"
                            "constant int levels[4] = {1, 3, 9, 27};\n"
                            "kernel void amp(global int *out, global const int *gains, int bank)\n"
                            "{\n"
                            "    size_t i = get_global_id(0);\n"
                            "    out[i] = gains[i] * PICK(levels, bank + i % 4);\n"
                            "}\n";

int main(void)
{
    int bank = 2000000000, gains[16] = {bank, bank + 1};
    open_device();
    cl_kernel kernel = new_kernel(build(source, ""), "amp");
    cl_mem out = new_buffer(sizeof gains, NULL), input = new_buffer(sizeof gains, gains);
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    CHECK(clSetKernelArg(kernel, 1, sizeof input, &input));
    CHECK(clSetKernelArg(kernel, 2, sizeof bank, &bank));
    launch(kernel, 16, 0);
    return clFinish(queue);
}
