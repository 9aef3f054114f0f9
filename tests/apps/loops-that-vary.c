/* Loops in which most calls are like the one before, and any part of one may differ. It is for the
 * driver that does nothing. It prints what each launch was given, and then crashes.
 *
 * Usage: loops-that-vary alone|in-turns|together|forked|steadily ROUNDS abort|argument|range */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"
#include <CL/cl_icd.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    KERNELS = 2,
    BUFFERS = 3,
    QUEUES = 2,
    ARGUMENTS = 4,
    TURNS = 4,
    WORKERS = 2,
};

struct argument {
    size_t size;
    bool is_local;
    int buffer; /* from 1, or 0 */
    unsigned char bytes[16];
};

struct buffer {
    cl_mem handle;
    size_t size; /* no other has it */
    cl_command_queue last_queue;
};

struct worker {
    unsigned seed;
    int rounds;
    bool naps;
    cl_command_queue queues[QUEUES];
    cl_kernel kernels[KERNELS];
    struct buffer buffers[BUFFERS];
    struct argument arguments[KERNELS][ARGUMENTS];
    size_t range;
    cl_event event;
};

static struct worker workers[WORKERS];
static __typeof__(clEnqueueReadBuffer) *drivers_read;

static unsigned pick(struct worker *worker, unsigned count)
{
    return rand_r(&worker->seed) % count;
}

static void renew_buffer(struct buffer *buffer)
{
    static _Atomic size_t size = 16;
    if (buffer->handle)
        CHECK(clReleaseMemObject(buffer->handle));
    buffer->size = size++;
    buffer->handle = new_buffer(buffer->size, NULL);
    buffer->last_queue = NULL;
}

/* Only the recorder reads, and it must do so behind the buffer's last use. */
static cl_int read_for_checkpoint(cl_command_queue on, cl_mem handle, cl_bool blocks, size_t offset,
                                  size_t size, void *to, cl_uint count, const cl_event *list,
                                  cl_event *event)
{
    for (const struct buffer *buffer = workers->buffers; buffer < workers->buffers + BUFFERS;
         buffer++) {
        if (buffer->handle == handle && buffer->last_queue && buffer->last_queue != on)
            check(CL_INVALID_COMMAND_QUEUE, "a checkpoint's read");
    }
    return drivers_read(on, handle, blocks, offset, size, to, count, list, event);
}

static void vary(struct worker *worker, struct argument *argument)
{
    static const size_t sizes[] = {1, 2, 4, 8, 8, 8, 16};
    if (pick(worker, 8) == 0 || argument->size == 0) {
        argument->size = sizes[pick(worker, sizeof sizes / sizeof *sizes)];
        argument->is_local = pick(worker, 8) == 0;
    }

    bool fits_handle = argument->size == sizeof(cl_mem) && !argument->is_local;
    argument->buffer = fits_handle ? pick(worker, BUFFERS + 1) : 0;
    argument->bytes[pick(worker, argument->size)] = pick(worker, UINT8_MAX);
}

static void set_arguments(struct worker *worker, int kernel)
{
    for (int i = 0; i < ARGUMENTS; i++) {
        struct argument *argument = &worker->arguments[kernel][i];
        if (argument->size == 0 || pick(worker, 1 << 2 * i) == 0)
            vary(worker, argument);

        const void *value = argument->is_local ? NULL : argument->bytes;
        if (argument->buffer)
            value = &worker->buffers[argument->buffer - 1].handle;
        CHECK(clSetKernelArg(worker->kernels[kernel], i, argument->size, value));

        /* The driver refuses this, so the argument stays. */
        if (pick(worker, 50) == 0)
            clSetKernelArg(worker->kernels[kernel], i, 1, &(cl_uchar){UINT8_MAX});
    }
}

static void print_arguments(const struct worker *worker, int kernel)
{
    for (int i = 0; i < ARGUMENTS; i++) {
        const struct argument *argument = &worker->arguments[kernel][i];
        putchar(' ');
        if (argument->buffer)
            printf("buffer%zu", worker->buffers[argument->buffer - 1].size);
        else if (argument->is_local)
            printf("local%zu", argument->size);
        for (size_t at = 0; !argument->buffer && !argument->is_local && at < argument->size; at++)
            printf("%02x", argument->bytes[at]);
    }
    putchar('\n');
}

static void launch_from(struct worker *worker, int kernel, int line)
{
    cl_command_queue on = worker->queues[pick(worker, 10) == 0 ? !kernel : kernel];
    size_t range = pick(worker, 100) == 0 ? 0 : worker->range;
    bool is_off_stack = range && pick(worker, 20) == 0;
    cl_uint waits = worker->event && pick(worker, 20) == 0;
    cl_event made = NULL;
    cl_int status = clEnqueueNDRangeKernel(
        on, worker->kernels[kernel], 1, NULL, is_off_stack ? &worker->range : &range, NULL, waits,
        waits ? &worker->event : NULL, pick(worker, 20) == 0 ? &made : NULL);

    for (int i = 0; i < ARGUMENTS && status == CL_SUCCESS; i++) {
        if (worker->arguments[kernel][i].buffer)
            worker->buffers[worker->arguments[kernel][i].buffer - 1].last_queue = on;
    }
    worker->event = made ? made : worker->event;

    flockfile(stdout);
    printf("%p %p %d %zu %d %d", (void *)worker->kernels[kernel], (void *)on, line, range, status,
           made != NULL);
    print_arguments(worker, kernel);
    funlockfile(stdout);
}

/* Its two launches differ only in the second frame of their sites. */
static void step(struct worker *worker)
{
    int kernel = pick(worker, KERNELS);
    if (pick(worker, 20) == 0)
        worker->range = 1 + pick(worker, 100);

    set_arguments(worker, kernel);
    if (pick(worker, 4) == 0)
        launch_from(worker, kernel, __LINE__);
    else
        launch_from(worker, kernel, __LINE__);
}

static void CL_CALLBACK step_in_callback(cl_event event, cl_int state, void *worker)
{
    (void)event, (void)state;
    step(worker);
}

static void *work(void *given)
{
    struct worker *worker = given;
    for (int round = 0; round < worker->rounds; round++) {
        step(worker);
        if (pick(worker, 500) == 0)
            renew_buffer(&worker->buffers[pick(worker, BUFFERS)]);
        if (worker->event && pick(worker, 500) == 0)
            CHECK(clSetEventCallback(worker->event, CL_COMPLETE, step_in_callback, worker));
        if (worker->naps)
            usleep(2000);
    }
    return NULL;
}

static void set_up(struct worker *worker, cl_program program, int rounds)
{
    *worker = (struct worker){.seed = 1 + worker - workers, .rounds = rounds, .range = 1};
    for (int i = 0; i < QUEUES; i++)
        worker->queues[i] = clCreateCommandQueue(context, device, 0, NULL);
    for (int i = 0; i < KERNELS; i++)
        worker->kernels[i] = new_kernel(program, "idle");
    for (int i = 0; i < BUFFERS; i++)
        renew_buffer(&worker->buffers[i]);
}

static void work_in_turns(void)
{
    workers->rounds /= 2 * TURNS;
    for (int turn = 0; turn < TURNS; turn++) {
        pthread_t other;
        work(workers);
        pthread_create(&other, NULL, work, workers);
        pthread_join(other, NULL);
    }
}

static void work_together(void)
{
    pthread_t other;
    workers[1].rounds = 30;
    workers[1].naps = true;
    pthread_create(&other, NULL, work, &workers[1]);
    work(workers);
    pthread_join(other, NULL);
}

/* Nothing changes but the queue that last used the buffer, which both kernels have. */
static void work_steadily(struct worker *worker)
{
    struct buffer *shared = worker->buffers;
    for (int i = 0; i < KERNELS; i++)
        CHECK(clSetKernelArg(worker->kernels[i], 0, sizeof shared->handle, &shared->handle));

    for (int round = 0; round < worker->rounds; round++) {
        int i = pick(worker, KERNELS);
        CHECK(clEnqueueNDRangeKernel(worker->queues[i], worker->kernels[i], 1, NULL, &(size_t){1},
                                     NULL, 0, NULL, NULL));
        shared->last_queue = worker->queues[i];

        /* After a wait the recorder sees whether a checkpoint is due. */
        if (round % 20 == 0)
            CHECK(clFinish(queue));
    }
}

static void work_and_fork(void)
{
    work(workers);
    fflush(stdout);
    if (fork() != 0)
        exit(wait(NULL) < 0);
    work(workers);
}

/* The call that crashes is like the ones before it, but for its pointer. */
static void crash(const char *how)
{
    const void *bad = (const void *)8;
    for (int left = 3; left-- > 0;) {
        if (strcmp(how, "argument") == 0)
            clSetKernelArg(workers->kernels[0], ARGUMENTS, 1, left ? &(cl_uchar){left} : bad);
        else if (strcmp(how, "range") == 0)
            clEnqueueNDRangeKernel(queue, workers[1].kernels[0], 1, NULL, left ? &(size_t){1} : bad,
                                   NULL, 0, NULL, NULL);
    }
    abort();
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;

    open_device();
    cl_program program = build("kernel void idle() {}", "");
    for (int i = 0; i < WORKERS; i++)
        set_up(&workers[i], program, atoi(argv[2]));

    /* With a second thread at work, a launch may be accepted and its queue not yet noted. */
    cl_icd_dispatch *driver = *(cl_icd_dispatch **)queue;
    drivers_read = driver->clEnqueueReadBuffer;
    if (strcmp(argv[1], "together") != 0)
        driver->clEnqueueReadBuffer = read_for_checkpoint;

    if (strcmp(argv[1], "in-turns") == 0)
        work_in_turns();
    else if (strcmp(argv[1], "together") == 0)
        work_together();
    else if (strcmp(argv[1], "forked") == 0)
        work_and_fork();
    else if (strcmp(argv[1], "steadily") == 0)
        work_steadily(workers);
    else
        work(workers);

    fflush(stdout);
    crash(argv[3]);
}
