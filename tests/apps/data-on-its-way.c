/* A bad index reaches kernel `mark` by a way that no copy at a call sees. The argument picks it. */
#include "host.h"

#include <string.h>

enum {
    BAD = 1500000000,
    SAMPLES = 8 << 20,
    BLOCKS = 60,
    MANY_LAUNCHES = 30000,
};

static const char *source =
    "kernel void pick(global const int *block, global int *slot) { *slot = max(*slot, block[77]); "
    "}\n"
    "kernel void rest(global const int *slot, global int *marks) { marks[0] = *slot; }\n"
    "kernel void mark(global const int *slot, global int *marks) { marks[*slot] = 1; }\n";

static cl_kernel pick, rest, mark;
static cl_mem slot;

/* Too much streams by to be kept, and the last block but one has the index. */
static void stream(void)
{
    /* An unset user event puts checkpoints off, one of which might keep the index by chance. */
    clCreateUserEvent(context, NULL);

    int *samples = calloc(SAMPLES, sizeof *samples);
    cl_mem block = new_buffer(SAMPLES * sizeof *samples, NULL);
    CHECK(clSetKernelArg(pick, 0, sizeof block, &block));
    CHECK(clSetKernelArg(pick, 1, sizeof slot, &slot));
    for (int i = 0; i < BLOCKS; i++) {
        samples[77] = i == BLOCKS - 2 ? BAD : i;
        CHECK(clEnqueueWriteBuffer(queue, block, CL_TRUE, 0, SAMPLES * sizeof *samples, samples, 0,
                                   NULL, NULL));
        launch(pick, 1, 0);
    }
    launch(mark, 1, 0);
}

static void relay(size_t read_size, size_t written_size)
{
    static int staging[2];
    cl_mem origin = new_buffer(sizeof staging, (int[]){BAD, 0});
    cl_event gate = clCreateUserEvent(context, NULL);
    CHECK(clEnqueueReadBuffer(queue, origin, CL_FALSE, 0, read_size, staging, 1, &gate, NULL));
    CHECK(clEnqueueWriteBuffer(queue, slot, CL_FALSE, 0, written_size, staging, 0, NULL, NULL));
    launch(mark, 1, 0);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
}

static int *share(void)
{
    int *shared = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof *shared, 0);
    *shared = 1;
    CHECK(clSetKernelArgSVMPointer(rest, 0, shared));
    CHECK(clSetKernelArgSVMPointer(mark, 0, shared));
    return shared;
}

static void store_while_busy(int waits)
{
    int *shared = share();
    launch(rest, 1, 0);
    *shared = BAD;
    if (waits)
        CHECK(clFinish(queue));
    launch(mark, 1, 0);
}

static void store_behind_event(void)
{
    int *shared = share();
    cl_event gate = clCreateUserEvent(context, NULL);
    CHECK(clEnqueueNDRangeKernel(queue, mark, 1, NULL, (size_t[]){1}, NULL, 1, &gate, NULL));
    *shared = BAD;
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void store_after_failed_unmap(void)
{
    int *mapped = clEnqueueMapBuffer(queue, slot, CL_TRUE, CL_MAP_WRITE, 0, sizeof *mapped, 0, NULL,
                                     NULL, NULL);
    if (clEnqueueUnmapMemObject(queue, slot, mapped, 1, NULL, NULL) == CL_SUCCESS)
        exit(1);
    *mapped = BAD;
    CHECK(clEnqueueUnmapMemObject(queue, slot, mapped, 0, NULL, NULL));
    launch(mark, 1, 0);
}

static void CL_CALLBACK on_destroyed(cl_mem buffer, void *unused)
{
}

static void run_long_with_callback(int with_pipe)
{
    CHECK(clSetMemObjectDestructorCallback(slot, on_destroyed, NULL));
    cl_mem pipe = with_pipe ? clCreatePipe(context, 0, sizeof(int), 4, NULL, NULL) : NULL;
    for (int i = 0; i < MANY_LAUNCHES; i++) {
        launch(rest, 1, 0);
        if (i % 100 == 0)
            CHECK(clFinish(queue));
    }
    if (pipe)
        CHECK(clRetainMemObject(pipe));
    CHECK(clEnqueueWriteBuffer(queue, slot, CL_TRUE, 0, sizeof(int), &(int){BAD}, 0, NULL, NULL));
    launch(mark, 1, 0);
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "stream";
    open_device();
    cl_program program = build(source, "");
    pick = new_kernel(program, "pick");
    rest = new_kernel(program, "rest");
    mark = new_kernel(program, "mark");

    slot = new_buffer(2 * sizeof(int), (int[]){0, 0});
    cl_mem marks = new_buffer(1024, NULL);
    CHECK(clSetKernelArg(rest, 0, sizeof slot, &slot));
    CHECK(clSetKernelArg(rest, 1, sizeof marks, &marks));
    CHECK(clSetKernelArg(mark, 0, sizeof slot, &slot));
    CHECK(clSetKernelArg(mark, 1, sizeof marks, &marks));

    if (strcmp(way, "stream") == 0)
        stream();
    else if (strcmp(way, "relay") == 0)
        relay(sizeof(int), sizeof(int));
    else if (strcmp(way, "partial-relay") == 0)
        relay(sizeof(int), 2 * sizeof(int));
    else if (strcmp(way, "store-then-launch") == 0)
        store_while_busy(0);
    else if (strcmp(way, "store-then-wait") == 0)
        store_while_busy(1);
    else if (strcmp(way, "store-behind-event") == 0)
        store_behind_event();
    else if (strcmp(way, "failed-unmap") == 0)
        store_after_failed_unmap();
    else
        run_long_with_callback(strcmp(way, "pipe") == 0);
    CHECK(clFinish(queue));
}
