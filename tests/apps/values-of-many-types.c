/* The kernel faults only if each of its arguments arrives with the value that it has here. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

#include <math.h>

static const char *source =
    "#if PRECISION == 32\n"
    "typedef float real;\n"
    "#else\n"
    "typedef double real;\n"
    "#endif\n"
    "#define TAPS (1 + 2)\n"
    "struct box { float2 low; double lambda; };\n"
    "typedef struct { char mode; struct box box; short taps[TAPS]; } options;\n"
    "typedef struct { real mass; int next; } cell;\n"
    "kernel void blend(global cell *cells, global real *weights, real alpha, options settings)\n"
    "{\n"
    "    if (alpha == 1 && settings.mode == 3 && settings.box.low.y == -1 &&\n"
    "        settings.box.lambda == 2 && settings.taps[1] == -2 && cells[1].mass == 0.25f &&\n"
    "        isnan(weights[1]) && weights[2] == -INFINITY)\n"
    "        weights[cells[5].next] = 0;\n"
    "}\n";

int main(void)
{
    static struct {
        cl_char mode;
        cl_float2 low;
        cl_double lambda;
        cl_short taps[3];
    } settings = {3, {{0.5f, -1}}, 2, {1, -2, 3}};
    static struct {
        cl_float mass;
        cl_int next;
    } table[8] = {[1] = {0.25f, -1}, [5] = {1, 2000000000}};
    cl_float factors[] = {1.5f, NAN, -INFINITY, 0};

    open_device();
    cl_kernel kernel = new_kernel(build(source, "-D PRECISION=32"), "blend");
    cl_mem cells = new_buffer(sizeof table, table);
    cl_mem weights = new_buffer(sizeof factors, factors);
    CHECK(clSetKernelArg(kernel, 0, sizeof cells, &cells));
    CHECK(clSetKernelArg(kernel, 1, sizeof weights, &weights));
    CHECK(clSetKernelArg(kernel, 2, sizeof(cl_float), &(cl_float){1}));
    CHECK(clSetKernelArg(kernel, 3, sizeof settings, &settings));
    launch(kernel, 1, 1);
    return clFinish(queue);
}
