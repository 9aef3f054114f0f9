/* Faults that depend on the state of the host process. The argument picks one. */
#define _GNU_SOURCE
#include "host.h"

#include <dlfcn.h>
#include <fenv.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    COUNT = 32
};

static const char *source = "kernel void scale(global float *x, int far)\n"
                            "{\n"
                            "    size_t i = get_global_id(0);\n"
                            "    x[i + far] = 3.0f / x[i];\n"
                            "#ifdef STRAY\n"
                            "    x[STRAY] = 0;\n"
                            "#endif\n"
                            "}\n";

/* libm is opened here, as the test programs are all linked alike. */
static void call_libm(const char *name, int argument)
{
    ((int (*)(int))dlsym(dlopen("libm.so.6", RTLD_NOW), name))(argument);
}

static cl_kernel prepare(float first, int far)
{
    float x[COUNT];
    for (int i = 0; i < COUNT; i++)
        x[i] = first + i;

    cl_kernel kernel = new_kernel(build(source, ""), "scale");
    cl_mem buffer = new_buffer(sizeof x, x);
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(clSetKernelArg(kernel, 1, sizeof far, &far));
    return kernel;
}

static void run(cl_kernel kernel)
{
    launch(kernel, COUNT, 0);
    CHECK(clFinish(queue));
}

static void go_on_in_child(void)
{
    if (fork() != 0) {
        wait(NULL);
        _exit(0);
    }
    alarm(100);
}

static void fork_with_queue(void)
{
    open_device();
    cl_kernel kernel = prepare(1, 0);
    run(kernel);
    go_on_in_child();
    run(kernel);
}

static void fork_with_driver(void)
{
    open_device();
    go_on_in_child();
    open_device();
    run(prepare(1, 0));
}

static void fork_with_event(void)
{
    open_device();
    cl_event done;
    cl_event gate = clCreateUserEvent(context, NULL);
    CHECK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &done));
    if (fork() != 0)
        CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    alarm(100);
    CHECK(clWaitForEvents(1, &done));
    wait(NULL);
}

/* Without threads, the driver works in the child, so the fork is not the cause. */
static void fork_harmlessly(void)
{
    setenv("POCL_DEVICES", "basic", 1);
    open_device();
    cl_kernel kernel = prepare(1, 1 << 30);
    go_on_in_child();
    run(kernel);
}

static void trap_division(void)
{
    call_libm("feenableexcept", FE_DIVBYZERO);
    open_device();
    run(prepare(-11, 0));
}

/* The launch is rejected only under the first setting. */
static void change_settings(void)
{
    clGetPlatformIDs(0, NULL, &(cl_uint){0});
    setenv("POCL_MAX_WORK_GROUP_SIZE", "8", 1);
    open_device();
    putenv("POCL_WORK_GROUP_METHOD=loops");
    call_libm("fesetround", FE_UPWARD);
    cl_kernel kernel = prepare(1, 0);

    size_t size = COUNT;
    if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL) != CL_SUCCESS)
        abort();
}

static void add_build_flags(void)
{
    open_device();
    setenv("POCL_EXTRA_BUILD_FLAGS", "-DSTRAY=2000000000", 1);
    run(prepare(1, 0));
}

static void ask_for_binaries(void)
{
    open_device();
    size_t size;
    cl_program program = build(source, "");
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, size, memset(malloc(size), 0x41, size),
                           NULL));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } ways[] = {
        {"fork-queue", fork_with_queue}, {"fork-driver", fork_with_driver},
        {"fork-event", fork_with_event}, {"fork-harmless", fork_harmlessly},
        {"trap", trap_division},         {"settings", change_settings},
        {"binaries", ask_for_binaries},  {"build-flags", add_build_flags},
    };
    for (size_t i = 0; argc > 1 && i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(argv[1], ways[i].name) == 0)
            ways[i].play();
    }
}
