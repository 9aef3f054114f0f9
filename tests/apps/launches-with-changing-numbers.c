/* The last kernel faults only if each of many launches before it had its own numbers. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

enum {
    ROUNDS = 630,
    BATCH = 50
};

static const char *source =
    "kernel void fold(global uint *sum, uint number, float time, int phase)\n"
    "{\n"
    "    if (get_global_id(0) == get_global_size(0) - 1)\n"
    "        *sum = *sum * 31 + number + as_uint(time) + phase + get_global_id(0);\n"
    "}\n"
    "kernel void test(global uint *sum, uint expected)\n"
    "{\n"
    "    sum[*sum == expected ? 2000000000 : 0] = 0;\n"
    "}\n";

int main(void)
{
    cl_uint expected = 0;
    open_device();
    cl_program program = build(source, "");
    cl_kernel fold = new_kernel(program, "fold");
    cl_mem sum = new_buffer(sizeof expected, &expected);
    CHECK(clSetKernelArg(fold, 0, sizeof sum, &sum));

    for (cl_uint i = 0; i < ROUNDS; i++) {
        cl_uint number = i * 2654435761u;
        cl_int phase = -(cl_int)(i % 5);
        union {
            cl_float value;
            cl_uint bits;
        } time = {0.1f * (cl_float)i};

        CHECK(clSetKernelArg(fold, 1, sizeof number, &number));
        CHECK(clSetKernelArg(fold, 2, sizeof time, &time));
        CHECK(clSetKernelArg(fold, 3, sizeof phase, &phase));
        launch(fold, 1 + (number >> 28), 1);
        expected = expected * 31 + number + time.bits + (cl_uint)phase + (number >> 28);
        if (i % BATCH == BATCH - 1)
            CHECK(clFinish(queue));
    }

    cl_kernel test = new_kernel(program, "test");
    CHECK(clSetKernelArg(test, 0, sizeof sum, &sum));
    CHECK(clSetKernelArg(test, 1, sizeof expected, &expected));
    launch(test, 1, 1);
    return clFinish(queue);
}
