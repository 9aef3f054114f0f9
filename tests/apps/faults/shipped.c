/* A program to strip. Its argument chooses the fault, and -DPADDED moves its code. */
#define CL_TARGET_OPENCL_VERSION 120
#include "../host.h"
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static int *volatile nowhere;
static volatile int has_started;

#ifdef PADDED
APART int padding(int number)
{
    return printf("%d\n", number) * 3;
}
#endif

static inline __attribute__((always_inline)) void store(int *cell)
{
    *cell = 1;
}

APART static void fill(int *cell)
{
    store(cell);
}

APART static void prepare(void)
{
    fill(nowhere);
    puts("prepared");
}

APART static void wipe(int *cell)
{
    *cell = 0;
}

APART static void wipe_top(void)
{
    wipe(nowhere);
    puts("top");
}

APART static void wipe_bottom(void)
{
    wipe(nowhere);
    puts("bottom");
}

APART static void *idle(void *unused)
{
    for (;;)
        has_started = 1;
    return unused;
}

APART static void give_up(int number __attribute__((unused)))
{
    abort();
}

APART static void trap(void)
{
    __builtin_trap();
}

APART static void use_released_kernel(void)
{
    cl_kernel kernel = new_kernel(build("kernel void clear() {}", ""), "clear");
    CHECK(clReleaseKernel(kernel));
    size_t size = 1;
    if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL))
        abort();
    clFinish(queue);
}

int main(int count, char **arguments)
{
    if (count != 2)
        return 2;

    open_device();
    if (strcmp(arguments[1], "call") == 0)
        use_released_kernel();
    if (strcmp(arguments[1], "handler") == 0) {
        signal(SIGILL, give_up);
        signal(SIGTRAP, give_up);
        trap();
    }
    if (strcmp(arguments[1], "top") == 0)
        wipe_top();
    if (strcmp(arguments[1], "bottom") == 0)
        wipe_bottom();

    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    while (!has_started)
        usleep(1000);
    prepare();
    return 0;
}
