/* Two threads each set the arguments of one shared cl_kernel and launch it on their own buffer.
 * clSetKernelArg is not thread-safe: sooner or later one thread's stride meets the other's small
 * buffer. */
#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static const char *source = "uint checksum(uint x, uint round)\n"
                            "{\n"
                            "    x += round * 0x9e3779b9u;\n"
                            "    x ^= x >> 16;\n"
                            "    return x * 0x7feb352du;\n"
                            "}\n"
                            "\n"
                            "kernel void stamp(global uint *rows, uint stride, uint round)\n"
                            "{\n"
                            "    size_t row = get_global_id(0);\n"
                            "    global uint *first = rows + row * stride;\n"
                            "    uint old = first[0];\n"
                            "    uint sum = checksum(old, round);\n"
                            "    first[0] = sum ? sum : 1;\n"
                            "}\n";

static cl_kernel stamp;

static cl_uint next_salt(cl_uint round)
{
    for (int i = 0; i < 500; i++)
        round = round * 69069u + 1;
    return round;
}

static void *worker(void *argument)
{
    cl_uint stride = *(cl_uint *)argument;
    cl_mem rows = new_buffer(16 * (size_t)stride * sizeof(cl_uint), NULL);
    for (cl_uint round = 0; round < 6000; round++) {
        CHECK(clSetKernelArg(stamp, 0, sizeof rows, &rows));
        cl_uint salt = next_salt(round);
        CHECK(clSetKernelArg(stamp, 1, sizeof stride, &stride));
        CHECK(clSetKernelArg(stamp, 2, sizeof salt, &salt));
        launch(stamp, 16, 16);
        if (round % 50 == 0)
            CHECK(clFinish(queue));
    }
    CHECK(clFinish(queue));
    clReleaseMemObject(rows);
    return NULL;
}

int main(void)
{
    pthread_t threads[2];
    cl_uint strides[2] = {1, 1u << 20};
    open_device();
    cl_program program = build(source, "");
    stamp = new_kernel(program, "stamp");
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, worker, &strides[i]);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    puts("done");
    clReleaseKernel(stamp);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
