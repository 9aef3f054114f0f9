/* Prints the nanoseconds a call that it takes to index a trace, and to ask about each call. */
#include <stdio.h>

#include "api/opencl/table/calls.h"
#include "core/model/model.h"
#include "core/trace/builder.h"

#define N value_number

/* Each round clones the last one's kernel and waits for its event, so the chains are long. */
static struct trace *long_trace(size_t calls)
{
    struct trace *trace = trace_new();
    struct value context = TRACE_APPEND(trace, clCreateContext, {0})->result;
    struct value queue = TRACE_APPEND(trace, clCreateCommandQueue, context)->result;
    struct value kernel = TRACE_APPEND(trace, clCreateKernel, {0})->result;
    struct value event = TRACE_APPEND(trace, clCreateUserEvent, context)->result;

    for (size_t round = 0; trace->calls.count < calls; round++) {
        struct value buffer = TRACE_APPEND(trace, clCreateBuffer, context, N(0), N(64))->result;
        kernel = TRACE_APPEND(trace, clCloneKernel, kernel)->result;
        TRACE_APPEND(trace, clSetKernelArg, kernel, N(round % 8), N(sizeof(void *)),
                     value_handle_argument(buffer.object));

        struct value next = value_object(trace_add_object(trace, OBJECT_EVENT)->id);
        TRACE_APPEND(trace, clEnqueueTask, queue, kernel, N(1), value_list_of(event), next);
        TRACE_APPEND(trace, clReleaseMemObject, buffer);
        event = next;
    }
    TRACE_APPEND(trace, clFinish, queue);
    return trace;
}

int main(int argc, char **argv)
{
    AUTO(trace) trace = long_trace(g_ascii_strtoull(argv[argc - 1], NULL, 10));
    int64_t start = g_get_monotonic_time();
    AUTO(model) model = model_new(trace);
    int64_t indexed = g_get_monotonic_time();

    FOR_EACH (call, trace->calls) {
        SCOPED(access_list) accesses = model_accesses(model, *call);
        FOR_EACH (access, accesses)
            model_ended_by(model, access->object, (*call)->began);
        model_seen_complete(model, *call, UINT64_MAX);
    }

    double scale = 1000.0 / trace->calls.count;
    printf("%.0f %.0f\n", (indexed - start) * scale, (g_get_monotonic_time() - indexed) * scale);
    return 0;
}
