/* Drives a layer from several threads, over a driver that does nothing and so hides no race behind
 * its own locks. It prints how many reads the layer made for its checkpoints.
 *
 * Usage: threads-on-a-null-driver LAYER */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    THREADS = 4,
    ROUNDS = 4000,
    BURSTS = 10,
};

static const cl_icd_dispatch *api;
static cl_context context;
static cl_kernel shared_kernel;
static atomic_long reads;

static long succeed(void)
{
    return CL_SUCCESS;
}

static long make(void)
{
    static atomic_long last = 1 << 20;
    return atomic_fetch_add_explicit(&last, 64, memory_order_relaxed);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *to)
{
    (void)queue, (void)buffer, (void)blocking, (void)offset;
    if (size == sizeof(cl_ulong))
        atomic_store((_Atomic cl_ulong *)to, 1);
    else
        memset(to, 1, size);
    atomic_fetch_add_explicit(&reads, 1, memory_order_relaxed);
    return CL_SUCCESS;
}

static cl_int call_back(cl_event event, cl_int state, void (*notify)(cl_event, cl_int, void *),
                        void *user_data)
{
    notify(event, state, user_data);
    return CL_SUCCESS;
}

static void CL_CALLBACK release_buffer(cl_event event, cl_int state, void *buffer)
{
    (void)event, (void)state;
    api->clReleaseMemObject(buffer);
}

static void *work(void *unused)
{
    cl_command_queue queue = api->clCreateCommandQueue(context, NULL, 0, NULL);
    cl_kernel own_kernel = api->clCreateKernel(NULL, "own", NULL);
    char data[2000] = {0};
    size_t one = 1;

    for (int round = 0; round < ROUNDS; round++) {
        cl_kernel kernel = round % 2 ? own_kernel : shared_kernel;
        cl_mem buffer = api->clCreateBuffer(context, 0, sizeof data, NULL, NULL);
        cl_event event = (cl_event)make();

        api->clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof data, data, 0, NULL, NULL);
        api->clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
        api->clSetKernelArg(kernel, 1, sizeof round, &round);
        api->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, &event);
        api->clGetMemObjectInfo(buffer, CL_MEM_SIZE, 0, NULL, NULL);
        api->clSetEventCallback(event, CL_COMPLETE, release_buffer, buffer);
        api->clFinish(queue);
        if (round % 16 == 0)
            usleep(100);
    }
    return unused;
}

/* Long enough for the layer to favour the thread, which the others' launches then end. */
static void *launch_in_bursts(void *unused)
{
    cl_command_queue queue = api->clCreateCommandQueue(context, NULL, 0, NULL);
    cl_kernel kernel = api->clCreateKernel(NULL, "own", NULL);
    size_t one = 1;

    for (int round = 0; round < BURSTS * ROUNDS; round++) {
        api->clSetKernelArg(kernel, 0, sizeof round, &round);
        api->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
        if (round % ROUNDS == 0)
            usleep(100 * 1000);
    }
    return unused;
}

static void run_threads(void *(*function)(void *))
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, function, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    void *entries[sizeof(cl_icd_dispatch) / sizeof(void *)];
    cl_uint count = sizeof entries / sizeof *entries;
    for (cl_uint i = 0; i < count; i++)
        entries[i] = succeed;

    cl_icd_dispatch driver;
    memcpy(&driver, entries, sizeof driver);
    driver.clCreateContext = (void *)make;
    driver.clCreateCommandQueue = (void *)make;
    driver.clCreateKernel = (void *)make;
    driver.clCreateBuffer = (void *)make;
    driver.clEnqueueReadBuffer = (void *)read_buffer;
    driver.clSetEventCallback = (void *)call_back;

    void *layer = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
    pfn_clInitLayer start = layer ? dlsym(layer, "clInitLayer") : NULL;
    if (!start || start(count, &driver, &count, &api) != CL_SUCCESS)
        return 2;

    context = api->clCreateContext(NULL, 0, NULL, NULL, NULL, NULL);
    shared_kernel = api->clCreateKernel(NULL, "shared", NULL);

    run_threads(work);
    run_threads(launch_in_bursts);
    printf("%ld\n", (long)reads);
    return 0;
}
