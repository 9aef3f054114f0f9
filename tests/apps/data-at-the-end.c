/* Loops that stress a recorder in different ways. With `crash`, each ends in a fault that hangs on
 * one value in its data. It prints the seconds that the loop took and the memory in use in KiB.
 *
 * With `blocks` it prints the seconds of as many blocks of rounds through the loader and past it.
 *
 * Usage: data-at-the-end launches|tasks|large|uploads|short|short-large ROUNDS [crash|blocks] */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    SMALL = 1024,
    LARGE = 16 << 20,
    MARKED = 777,
    BATCH = 200,
};

static const char *source =
    "kernel void blend(global const uint *in, global uint *out, uint round, uint last)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    out[i] += in[i] + round;\n"
    "    if (round == last && in[i] == 0xdeadbeef)\n"
    "        out[(ulong)in[i] << 10] = 1;\n"
    "}\n";

static struct {
    cl_program program;
    cl_kernel kernel;
    cl_mem in, out;
    cl_uint *data;
    size_t count;
    cl_uint last;
    bool as_tasks;
} work;

/* The loader's functions, or the driver's own, which no recorder sees. */
static const cl_icd_dispatch loader = {
    .clCreateKernel = clCreateKernel,
    .clSetKernelArg = clSetKernelArg,
    .clEnqueueNDRangeKernel = clEnqueueNDRangeKernel,
    .clReleaseKernel = clReleaseKernel,
    .clEnqueueMarkerWithWaitList = clEnqueueMarkerWithWaitList,
    .clFlush = clFlush,
    .clGetEventInfo = clGetEventInfo,
    .clReleaseEvent = clReleaseEvent,
    .clFinish = clFinish,
};
static const cl_icd_dispatch *api = &loader;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static void step(cl_kernel kernel, cl_uint round, size_t items)
{
    CHECK(api->clSetKernelArg(kernel, 0, sizeof work.in, &work.in));
    CHECK(api->clSetKernelArg(kernel, 1, sizeof work.out, &work.out));
    CHECK(api->clSetKernelArg(kernel, 2, sizeof round, &round));
    CHECK(api->clSetKernelArg(kernel, 3, sizeof work.last, &work.last));
    CHECK(
        api->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &(size_t){64}, 0, NULL, NULL));
}

/* The calls that StarPU makes for each task. */
static void run_task(cl_uint round, size_t items)
{
    cl_int state;
    cl_kernel kernel = api->clCreateKernel(work.program, "blend", &state);
    step(kernel, round, items);
    CHECK(api->clReleaseKernel(kernel));

    cl_event done;
    CHECK(api->clEnqueueMarkerWithWaitList(queue, 0, NULL, &done));
    CHECK(api->clFlush(queue));
    do {
        CHECK(api->clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                                  NULL));
    } while (state > CL_COMPLETE);
    CHECK(api->clReleaseEvent(done));
}

static void set_up(size_t count, size_t marked, bool crashes)
{
    work.count = count;
    work.data = malloc(count * sizeof *work.data);
    for (size_t i = 0; i < count; i++)
        work.data[i] = i % 1000;
    work.data[marked] = crashes ? 0xdeadbeef : 0;

    work.program = build(source, "");
    work.kernel = new_kernel(work.program, "blend");
    work.in = new_buffer(count * sizeof *work.data, work.data);
}

static void loop(cl_uint rounds, size_t items, bool uploads, bool crashes)
{
    for (cl_uint round = 1; round <= rounds; round++) {
        if (uploads) {
            work.data[0] = round;
            work.data[MARKED] = crashes && round == rounds ? 0xdeadbeef : 0;
            CHECK(clEnqueueWriteBuffer(queue, work.in, CL_TRUE, 0, work.count * sizeof *work.data,
                                       work.data, 0, NULL, NULL));
        }

        if (work.as_tasks)
            run_task(round, items);
        else
            step(work.kernel, round, items);
        if (round % BATCH == 0)
            CHECK(api->clFinish(queue));
    }
    CHECK(api->clFinish(queue));
}

/* Pages of a journal count whether or not the process has touched them through its mapping. */
static long memory_in_use(void)
{
    char text[256], name[64];
    long total = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(text, sizeof text, status))
        sscanf(text, "RssAnon: %ld", &total);

    for (int descriptor = 3; descriptor < 64; descriptor++) {
        struct stat file;
        snprintf(name, sizeof name, "/proc/self/fd/%d", descriptor);
        if (readlink(name, text, sizeof text) > 7 && memcmp(text, "/memfd:", 7) == 0 &&
            fstat(descriptor, &file) == 0)
            total += file.st_blocks / 2;
    }
    return total;
}

/* Takes turns with and without the loader, and prints the total seconds of each. */
static void compare_blocks(cl_uint pairs)
{
    const cl_icd_dispatch *ways[] = {&loader, *(const cl_icd_dispatch **)queue};
    double seconds[2] = {0};

    for (cl_uint block = 0; block < 2 * pairs; block++) {
        int way = (block + block / 2) % 2;
        double start = now();
        api = ways[way];
        loop(BATCH, 64, false, false);
        seconds[way] += now() - start;
    }
    printf("%f %f\n", seconds[0], seconds[1]);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;

    const char *kind = argv[1];
    cl_uint rounds = atoi(argv[2]);
    bool crashes = argc > 3 && strcmp(argv[3], "crash") == 0;
    bool uploads = strcmp(kind, "uploads") == 0;
    bool all_items = strcmp(kind, "large") == 0;
    bool is_large = uploads || strstr(kind, "large");
    size_t items = all_items ? LARGE : is_large ? SMALL : 64;

    open_device();
    set_up(is_large ? LARGE : SMALL, is_large ? MARKED : 7, crashes && !uploads);

    cl_uint *zeros = calloc(items, sizeof *zeros);
    work.out = new_buffer(items * sizeof *zeros, zeros);
    work.last = rounds;
    work.as_tasks = strcmp(kind, "tasks") == 0;
    step(work.kernel, 0, items);
    CHECK(clFinish(queue));
    if (argc > 3 && !crashes) {
        compare_blocks(rounds);
        return 0;
    }

    double start = now();
    loop(rounds, items, uploads, crashes);
    double seconds = now() - start;
    printf("%f %ld\n", seconds, memory_in_use());
    return 0;
}
