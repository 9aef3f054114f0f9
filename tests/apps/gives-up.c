/* Meets an error of OpenCL's, and deals with it in the way that its argument names. */
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "host.h"

static cl_kernel kernel;

static cl_int launch_in_groups_of(size_t local)
{
    size_t global = 1000;
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
}

static void *work_on(void *unused)
{
    CHECK(launch_in_groups_of(10));
    return unused;
}

static void build_and_ignore_errors(void)
{
    const char *text = "kernel void broken(global int *out)\n{\n    out[0] = missing;\n}\n";
    cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    new_buffer(4, NULL);
    clCreateKernel(program, "broken", NULL);
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "exit";
    open_device();
    kernel = new_kernel(
        build("kernel void fill(global int *out) { out[get_global_id(0)] = 1; }", ""), "fill");
    cl_mem out = new_buffer(1000 * sizeof(int), NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));

    if (strcmp(way, "probe-sizes") == 0) {
        for (size_t local = 64; launch_in_groups_of(local) != CL_SUCCESS;)
            local /= 2;
    } else if (strcmp(way, "probe-memory") == 0) {
        clCreateBuffer(context, CL_MEM_READ_WRITE, (size_t)1 << 60, NULL, NULL);
        new_buffer(64, NULL);
    } else if (strcmp(way, "probe-query") == 0) {
        char name[256];
        clGetDeviceInfo(device, 0x7fff, sizeof name, name, NULL);
        CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    } else if (strcmp(way, "ignore-build") == 0) {
        build_and_ignore_errors();
    } else {
        launch_in_groups_of(64);
    }

    pthread_t other;
    if (strcmp(way, "thread") == 0 && pthread_create(&other, NULL, work_on, NULL) == 0)
        pthread_join(other, NULL);

    int first;
    if (strcmp(way, "read-on") == 0)
        CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL));
    CHECK(clFinish(queue));
    CHECK(clReleaseMemObject(out));

    if (strcmp(way, "abort") == 0)
        abort();
    if (strcmp(way, "_exit") == 0)
        _exit(3);
    return strcmp(way, "succeed") == 0 ? 0 : 3;
}
