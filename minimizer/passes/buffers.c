/* Shorter buffers. Sizes are tried from the smallest up, where a candidate is cheap to replay. */
#include "core/edit/calls.h"
#include "core/edit/changes.h"
#include "core/edit/operations.h"
#include "minimizer/passes/pass.h"

enum {
    SMALLEST_BUFFER = 4,
    SMALLEST_GUARDED_BUFFER = 128, /* it ends with a page, so its size is its alignment */
    LARGE_BUFFER = 64 << 10,
    COSTLY_BUFFER = 8 << 20, /* it makes each replay slower */
    LARGE_STEP = 8,
};

static bool is_larger(const struct subject *subject, const struct call *call, uint64_t size)
{
    if (!call_makes_memory(call) || call_value(call, MEANS_SIZE)->number <= size)
        return false;

    /* A call that was rejected must go on being so for the same reason. */
    const struct call *fault = trace_call(subject->trace, subject->clues->call_number);
    return !fault || fault->status == 0 || !call_uses(fault, call->result.object);
}

struct trace *cap_large_buffers(const struct subject *subject)
{
    const struct trace *trace = subject->trace;
    uint64_t largest = 0;
    FOR_EACH (call, trace->calls) {
        if (is_larger(subject, *call, largest))
            largest = call_value(*call, MEANS_SIZE)->number;
    }

    if (largest < COSTLY_BUFFER)
        return NULL;

    for (uint64_t cap = LARGE_BUFFER; cap && cap <= largest / 2; cap *= LARGE_STEP) {
        if (!IS_NEW(subject, cap))
            continue;

        struct trace *candidate = trace_copy(trace);
        for (size_t i = 0; i < trace->calls.count; i++) {
            if (is_larger(subject, trace->calls.items[i], cap))
                trace_resize_buffer(candidate, i, cap);
        }
        return candidate;
    }
    return NULL;
}

/* The end of the last byte that is not zero in any copy to memory behind a pointer. */
static uint64_t end_of_data(const struct subject *subject)
{
    uint64_t end = value_byte_count(call_upload(subject->call));
    FOR_EACH (call, subject->trace->calls) {
        const struct value *target = call_value(*call, MEANS_TO);
        size_t count = value_byte_count(call_upload(*call));
        if (target->kind == VALUE_POINTER && target->object == subject->call->result.object &&
            count > 0)
            end = MAX(end, target->number + count);
    }
    return end;
}

/* In bytes, as the kernel of the launch at fault takes the buffer; 0 where it does not. */
static uint64_t element_size(const struct subject *subject)
{
    const struct call *call = trace_call(subject->trace, subject->clues->call_number);
    const struct node *kernel = NULL;
    SCOPED(launch) launch = {0};
    if (!call || !model_launch(subject->parsed->model, call, &launch) ||
        !parsed_trace_find_kernel(subject->parsed, launch.kernel, &kernel))
        return 0;

    uint64_t size = 0;
    for (size_t i = 0; i < launch.arguments.count; i++) {
        const struct node *parameter = node_nth_child(kernel, NODE_PARAMETER, i);
        if (parameter && launch.arguments.items[i].value->object == subject->call->result.object)
            size = MAX(size, parameter->size);
    }
    return size;
}

struct trace *shorten_buffer(const struct subject *subject)
{
    if (!call_makes_memory(subject->call))
        return NULL;

    /* Data that zeros could not stand in for is read. So is a whole vector, unless optimized. */
    uint64_t needed = MAX(end_of_data(subject), element_size(subject));
    const struct object *buffer = trace_object(subject->trace, subject->call->result.object);
    uint64_t smallest = buffer && buffer->guarded ? SMALLEST_GUARDED_BUFFER : SMALLEST_BUFFER;
    for (uint64_t size = smallest; size && is_larger(subject, subject->call, size); size *= 2) {
        if (size < needed || !IS_NEW(subject, subject->call->began, size))
            continue;

        struct trace *candidate = trace_copy(subject->trace);
        trace_resize_buffer(candidate, subject->index, size);
        return candidate;
    }
    return NULL;
}

/* A buffer that the driver owns is easier to follow than one in the host's memory. */
struct trace *copy_host_memory(const struct subject *subject)
{
    if (!call_uses_host_memory(subject->call) || !IS_NEW(subject, subject->call->began))
        return NULL;

    struct call *maker = NULL;
    struct trace *candidate = copy_for_call(subject, &maker);
    call_edits(maker)->copy_host_memory(maker);
    return candidate;
}
