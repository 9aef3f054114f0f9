// Puts its home, user and host wherever a program can, and then fails an assertion whose text it
// has formed from its argument. With no argument its kernel faults instead.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <assert.h>
#include <crashtool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

int main(int argc, char **argv)
{
    const char *home = getenv("HOME");
    const char *user = getenv("USER");
    const char *host = getenv("HOSTNAME");
    char *version;
    char *lines[3];
    char *options;
    char path[256] = "";
    asprintf(&version, "1.0+%s@%s", user, host);
    asprintf(&lines[0], "#include \"%s/work/slot.h\"\n#include <%s/work/far.h>\n/* by", home, home);
    asprintf(&lines[1], " %s on %s */\n#define FOLDER %s/work\n", user, host, home);
    lines[2] = "kernel void mark(global char *path) { path[SLOT * FAR * path[0]] = 1; }";
    asprintf(&options, "-I%s/work -DBUILDER=%s -DNODE=\"%s\"", home, user, host);
    snprintf(path, sizeof path, "%s/input.dat", home);

    crashtool_start(NULL, version);
    crashtool_annotate("input", path);

    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof path, path, NULL);
    cl_program program = clCreateProgramWithSource(context, 3, (const char **)lines, NULL, NULL);
    clBuildProgram(program, 0, NULL, options, NULL, NULL);
    if (argc > 1) {
        prctl(PR_SET_NAME, argv[1]);
        __assert_fail(argv[1], __FILE__, __LINE__, __func__);
    }

    cl_kernel kernel = clCreateKernel(program, "mark", NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL);
    return clFinish(queue);
}
