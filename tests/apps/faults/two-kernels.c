// Usage: two-kernels WAY FIRST-INDEX SECOND-INDEX [CANCEL-CODE]
// Launches two kernels that store at those indices, and waits for both in that way. With a code, it
// first cancels a launch, by giving that state to a user event that the launch waits for.
#define CL_TARGET_OPENCL_VERSION 120
#include <string.h>
#include <unistd.h>

#include "../host.h"

static const char *source = "kernel void scatter(global int *out, int index)\n"
                            "{\n"
                            "    out[index] = 1;\n"
                            "}\n"
                            "kernel void mark(global int *out, int place)\n"
                            "{\n"
                            "    out[place] = 2;\n"
                            "}\n";

static cl_program program;
static cl_mem out;
static _Atomic cl_int told_state = CL_QUEUED;

static void start(const char *name, int index, const cl_event *after, cl_event *event)
{
    size_t items = 1;
    cl_kernel kernel = new_kernel(program, name);
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    CHECK(clSetKernelArg(kernel, 1, sizeof index, &index));
    CHECK(
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, after ? 1 : 0, after, event));
}

static void CL_CALLBACK on_end(cl_event event, cl_int state, void *unused)
{
    (void)event;
    (void)unused;
    told_state = state;
}

static cl_int poll_event(cl_event event)
{
    cl_int state = CL_QUEUED;
    cl_int status = clFlush(queue);
    while (status == CL_SUCCESS && state > CL_COMPLETE)
        status =
            clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return status ?: state;
}

static cl_int await(const char *way, cl_event event)
{
    int first = 0;
    if (strcmp(way, "finish") == 0)
        return clFinish(queue);
    if (strcmp(way, "read") == 0)
        return clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL);
    if (strcmp(way, "wait") == 0)
        return clWaitForEvents(1, &event);
    if (strcmp(way, "poll") == 0)
        return poll_event(event);

    CHECK(clSetEventCallback(event, CL_COMPLETE, on_end, NULL));
    clFlush(queue);
    while (told_state > CL_COMPLETE)
        usleep(1000);
    return told_state;
}

static void cancel_launch(cl_int code)
{
    cl_event cancelled = NULL;
    cl_event gate = clCreateUserEvent(context, NULL);
    start("mark", 0, &gate, &cancelled);
    CHECK(clSetUserEventStatus(gate, code));

    printf("cancelled: wait %d\n", clWaitForEvents(1, &cancelled));
    printf("cancelled: state %d\n", poll_event(cancelled));
    printf("cancelled: user event %d\n", poll_event(gate));
    printf("cancelled: finish %d\n", clFinish(queue));
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;

    int values[64] = {0};
    open_device();
    out = new_buffer(sizeof values, values);
    program = build(source, NULL);
    if (argc > 4)
        cancel_launch(atoi(argv[4]));

    cl_event last = NULL;
    start("scatter", atoi(argv[2]), NULL, NULL);
    start("mark", atoi(argv[3]), NULL, &last);
    printf("%s: %d\n", argv[1], await(argv[1], last));
    return 0;
}
