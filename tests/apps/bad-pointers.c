/* Gives OpenCL pointers and handles that are bad.
 *
 * With no argument, only in calls that a driver refuses before it looks at them: it prints their
 * codes and aborts. With one, in that call, where the driver faults. `late` as a second argument
 * makes many good calls first. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <string.h>
#include <sys/mman.h>

#define SHOW(call) printf("%d\n", (int)(call))
#define NO_EVENTS 0, NULL, NULL

enum {
    PAGE = 4096
};

static cl_kernel kernel;
static cl_mem buffer;

/* A page that was good a moment ago, and the end of the good one before it. */
static void *gone;
static char *edge;

static void set_up(int good_calls)
{
    open_device();
    kernel = new_kernel(build("kernel void k(global int *a, int b) { *a = b; }", ""), "k");
    buffer = new_buffer(1 << 20, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));

    char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(pages, 'x', PAGE);
    gone = pages + PAGE;
    edge = pages + PAGE - 16;
    for (int i = 0; i < good_calls; i++) {
        *(int *)gone = i;
        CHECK(clSetKernelArg(kernel, 1, sizeof i, gone));
    }
    mprotect(gone, PAGE, PROT_NONE);
}

static void be_refused(void)
{
    cl_int status;
    size_t one = 1;

    SHOW(clSetKernelArg(kernel, 9, sizeof(int), gone));
    SHOW(clSetKernelArg(kernel, 9, SIZE_MAX, &one));
    SHOW(clSetKernelArg(NULL, 0, sizeof(cl_mem), gone));
    SHOW(clEnqueueNDRangeKernel(queue, kernel, 4000000000u, gone, gone, gone, NO_EVENTS));
    SHOW(clEnqueueNDRangeKernel(NULL, kernel, 1, NULL, gone, NULL, 7, gone, gone));
    SHOW(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 2 << 20, edge, NO_EVENTS));
    SHOW(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, SIZE_MAX / 2, &one, NO_EVENTS));
    SHOW(clEnqueueReadBuffer(queue, NULL, CL_TRUE, 0, SIZE_MAX, gone, NO_EVENTS));
    SHOW(clEnqueueWriteBufferRect(queue, NULL, CL_TRUE, gone, gone, gone, 0, 0, 0, 0, gone,
                                  NO_EVENTS));
    SHOW(clEnqueueWriteImage(queue, NULL, CL_TRUE, gone, gone, 0, 0, gone, NO_EVENTS));
    SHOW(clEnqueueFillBuffer(queue, NULL, gone, 4, 0, 4, NO_EVENTS));
    SHOW(clEnqueueUnmapMemObject(queue, buffer, gone, NO_EVENTS));
    SHOW(clBuildProgram(NULL, 3, gone, edge, NULL, NULL));
    SHOW(clGetKernelInfo(kernel, 0, 8, gone, NULL));

    clCreateProgramWithSource(NULL, 1000000, gone, gone, &status);
    SHOW(status);
    clCreateProgramWithSource(NULL, 2, (const char *[]){edge, NULL}, NULL, &status);
    SHOW(status);
    clCreateImage(NULL, 0, gone, gone, gone, &status);
    SHOW(status);
    clCreateKernel(NULL, edge, &status);
    SHOW(status);
    fflush(stdout);
}

static void fault_in(const char *call)
{
    size_t one = 1;
    if (strcmp(call, "clSetKernelArg") == 0)
        clSetKernelArg(kernel, 1, sizeof(int), gone);
    else if (strcmp(call, "clEnqueueNDRangeKernel") == 0)
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, gone, &one, NO_EVENTS);
    else if (strcmp(call, "clCreateBuffer") == 0)
        new_buffer(1 << 20, edge);
    else if (strcmp(call, "clCreateProgramWithSource") == 0)
        clCreateProgramWithSource(context, 1, (const char *[]){edge}, NULL, NULL);
    else if (strcmp(call, "clGetMemObjectInfo") == 0)
        clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof one, gone, NULL);
    else if (strcmp(call, "clWaitForEvents") == 0)
        clWaitForEvents(1, (cl_event[]){gone});
}

int main(int argc, char **argv)
{
    set_up(argc == 2 ? 1 : 2000);
    if (argc > 1) {
        fault_in(argv[1]);
        return 1;
    }

    be_refused();
    abort();
}
