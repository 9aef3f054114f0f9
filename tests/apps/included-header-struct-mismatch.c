/* Writes a struct definition to a header, builds with -I and follows the links of a particle list.
 * The host struct lacks the padding that float4 forces on the device, so a coordinate is read as a
 * link. */
#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *header = "typedef struct {\n"
                            "    int next;\n"
                            "    float4 position;\n"
                            "} particle;\n"
                            "#define END (-1)\n";

static const char *source = "#include \"particle.h\"\n"
                            "\n"
                            "float gap(float4 a, float4 b)\n"
                            "{\n"
                            "    return length(a.xyz - b.xyz);\n"
                            "}\n"
                            "\n"
                            "kernel void spacing(global const particle *list, global float *gaps)\n"
                            "{\n"
                            "    size_t i = get_global_id(0);\n"
                            "    int next = list[i].next;\n"
                            "    if (next == END)\n"
                            "        gaps[i] = 0.0f;\n"
                            "    else\n"
                            "        gaps[i] = gap(list[i].position, list[next].position);\n"
                            "}\n";

struct particle {
    cl_int next;
    cl_float position[4];
};

int main(void)
{
    static struct particle list[256];
    static float gaps[128];
    char dir[] = "include-XXXXXX", path[64], options[64];
    for (int i = 0; i < 256; i++) {
        list[i].next = i % 16 == 15 ? -1 : i + 1;
        for (int axis = 0; axis < 4; axis++)
            list[i].position[axis] = 1.0f + i + axis;
    }
    if (!mkdtemp(dir))
        return 2;
    snprintf(path, sizeof path, "%s/particle.h", dir);
    snprintf(options, sizeof options, "-I %s", dir);
    FILE *file = fopen(path, "w");
    if (!file || fputs(header, file) < 0 || fclose(file) != 0)
        return 2;
    open_device();
    cl_program program = build(source, options);
    unlink(path);
    rmdir(dir);
    cl_kernel kernel = new_kernel(program, "spacing");
    cl_mem input = new_buffer(sizeof list, list);
    cl_mem output = new_buffer(sizeof gaps, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof input, &input));
    CHECK(clSetKernelArg(kernel, 1, sizeof output, &output));
    launch(kernel, 128, 32);
    CHECK(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, sizeof gaps, gaps, 0, NULL, NULL));
    printf("gap 3 = %g\n", gaps[3]);
    clReleaseMemObject(input);
    clReleaseMemObject(output);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
