/*
 * The two calls that a tight loop is made of, written out by hand for speed. They leave the same
 * records as calls.c would. Each is for a thread that has entered, and leaves it.
 */
#pragma once

#include "api/opencl/table/types.h"
#include "collector/recorder/calls/calls.h"
#include "collector/recorder/objects/bindings.h"

cl_int launches_enqueue(struct thread *thread, const struct invocation *call);

/* The two slower ends of the function below. */
cl_int launches_set_new_argument(struct thread *thread, const struct invocation *call);
void launches_commit_argument(struct pending_record *pending, const void *caller);

/* Most loops set most arguments again and again to what they are. That takes no lock or tick. */
static inline __attribute__((always_inline)) cl_int
launches_set_argument(struct thread *thread, const struct invocation *call)
{
    const void *value = (const void *)call->words[clSetKernelArg_value];
    size_t size = call->words[clSetKernelArg_size];
    const struct argument_memo *memo = bindings_memo(thread, call->words[clSetKernelArg_kernel],
                                                     call->words[clSetKernelArg_index], size);
    if (!memo || !value || thread->nesting.stage_floor > 0)
        return launches_set_new_argument(thread, call);

    uint64_t known_value = memo->value;
    struct pending_record pending;
    pending_open_at(&pending, thread, 0, CALL_clSetKernelArg, call->words,
                    clSetKernelArg_value + 1);
    pending_publish(&pending);
    cl_int status = (cl_int)call->forward(call->words);
    if (!thread_is_current(thread))
        return status;

    if (status != CL_SUCCESS || bindings_small_value(value, size) != known_value) {
        pending.record->status = status;
        pending_begin(&pending);
        launches_commit_argument(
            &(struct pending_record){.thread = thread, .record = pending.record}, call->caller);
    }
    thread_leave(thread);
    return status;
}
