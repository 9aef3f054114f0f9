#include "api/opencl/capture/launches.h"

#include "collector/recorder/attachments/arguments.h"
#include "collector/recorder/attachments/host_writes.h"
#include "collector/recorder/attachments/sites.h"
#include "collector/recorder/calls/failure.h"
#include "collector/recorder/calls/watch.h"
#include "collector/recorder/checkpoints/checkpoints.h"
#include "collector/recorder/checkpoints/pause.h"
#include "collector/recorder/journal/log.h"
#include "collector/recorder/journal/peek.h"
#include "collector/recorder/objects/bindings.h"
#include "collector/recorder/objects/queues.h"

enum {
    ARGUMENT_WORDS = clSetKernelArg_value + 1,
    LAUNCH_WORDS = clEnqueueNDRangeKernel_event + 1,
    LONGEST_ARRAY = 16,
    /* Until then the general way costs less than a millisecond in all, and checks everything. */
    FIRST_QUICK_TICK = 1024,
};

/*
 * Checking a pointer outside the stack takes a system call. So what these calls point to is copied
 * after them where need be, once their success has shown it readable. While such a call is in
 * flight, a reader takes it from the process.
 */
static bool is_quick(const struct thread *thread)
{
    return atomic_load_explicit(&session.journal->clock, memory_order_relaxed) > FIRST_QUICK_TICK &&
           !session.exact && thread->nesting.stage_floor == 0;
}

/* ---- Arguments */

void launches_commit_argument(struct pending_record *pending, const void *caller)
{
    struct journal_record *record = pending->record;
    const void *value = (const void *)record->words[clSetKernelArg_value];
    size_t size = record->words[clSetKernelArg_size];
    pending_end(pending);
    record->site = sites_native(pending->thread, caller);

    if (record->status != CL_SUCCESS || session.no_data) {
        arguments_attach_inputs(pending);
    } else if (value && size > 0 && size <= sizeof(uint64_t)) {
        uint64_t word = bindings_small_value(value, size);
        *(uint64_t *)record_attach(record, clSetKernelArg_value, FORM_INLINE, size) = word;
    } else if (value) {
        pending_attach(pending, clSetKernelArg_value, value, size);
    }

    {
        LOCK_SCOPE;
        if (record->status != CL_SUCCESS || bindings_set(pending))
            pending_commit(pending);
    }
    if (record->status != CL_SUCCESS)
        failure_note(record);
}

cl_int launches_set_new_argument(struct thread *thread, const struct invocation *call)
{
    struct pending_record pending;
    if (!is_quick(thread) ||
        !pending_open_at(&pending, thread, 0, CALL_clSetKernelArg, call->words, ARGUMENT_WORDS))
        return calls_record(thread, call);

    pending_begin(&pending);
    pending_publish(&pending);
    cl_int status = (cl_int)call->forward(call->words);

    if (thread_is_current(thread)) {
        pending.record->status = status;
        launches_commit_argument(&pending, call->caller);
        thread_leave(thread);
    }
    return status;
}

/* ---- Launches */

/* Moves `end` past the copy. False where the array may be unreadable. */
static inline bool append_array(uint64_t **end, int position, uint64_t address, size_t count,
                                bool trusted)
{
    const uint64_t *array = (const uint64_t *)address;
    if (!array)
        return true;
    if (!trusted && !peek_is_on_stack(array, count * sizeof *array))
        return false;

    *(struct journal_attachment *)(*end)++ =
        (struct journal_attachment){position, FORM_INLINE, count * sizeof *array};

    /* Volatile, or the loop would become a call of memcpy, which is slower for so few. */
    for (size_t i = 0; i < count; i++)
        *(volatile uint64_t *)(*end)++ = array[i];
    return true;
}

/* All or none. */
static inline __attribute__((always_inline)) bool attach_arrays(struct journal_record *record,
                                                                const uint64_t *words, bool trusted)
{
    uint64_t *end = &record->words[LAUNCH_WORDS];
    size_t dimensions = words[clEnqueueNDRangeKernel_dimensions];
    for (int i = clEnqueueNDRangeKernel_offset; i <= clEnqueueNDRangeKernel_local; i++) {
        if (!append_array(&end, i, words[i], dimensions, trusted))
            return false;
    }

    const int events = clEnqueueNDRangeKernel_wait_list;
    if (!append_array(&end, events, words[events], words[clEnqueueNDRangeKernel_wait_count],
                      trusted))
        return false;

    record->size = (char *)end - (char *)record;
    return true;
}

/* OpenCL forbids it, but drivers let programs do it. Such a list cannot be copied afterwards. */
static bool overwrites_wait_list(const uint64_t *words)
{
    return words[clEnqueueNDRangeKernel_event] - words[clEnqueueNDRangeKernel_wait_list] <
           words[clEnqueueNDRangeKernel_wait_count] * sizeof(cl_event);
}

static bool is_ordinary(const uint64_t *words)
{
    return calls_have_launched && words[clEnqueueNDRangeKernel_dimensions] <= LONGEST_ARRAY &&
           words[clEnqueueNDRangeKernel_wait_count] <= LONGEST_ARRAY &&
           !overwrites_wait_list(words);
}

/* Gives the slot in which its completion would show. */
static unsigned commit_launch(struct pending_record *pending, bool watched)
{
    struct journal_record *record = pending->record;
    const uint64_t *given = (const uint64_t *)record->words[clEnqueueNDRangeKernel_event];
    if (given)
        *(uint64_t *)record_attach(record, clEnqueueNDRangeKernel_event, FORM_INLINE,
                                   sizeof *given) = *given;
    if (watched)
        record->flags |= RECORD_WATCHED;

    LOCK_SCOPE;
    const struct live_object *queue = queues_note_launch(
        record->words[clEnqueueNDRangeKernel_queue], record->words[clEnqueueNDRangeKernel_kernel],
        record->began, given ? *given : 0);
    pending_commit(pending);
    return watched ? watch_slot(queue) : 0;
}

static void end_launch(struct pending_record *pending, const uint64_t *words, bool has_arrays,
                       bool watched)
{
    struct journal_record *record = pending->record;
    pending_end(pending);

    if (record->status != CL_SUCCESS) {
        if (!has_arrays)
            arguments_attach_inputs(pending);
        pending_commit(pending);
        watch_work_ends();
        return;
    }

    failure_note_success(EFFECT_LAUNCH);
    if (!has_arrays)
        attach_arrays(record, words, true);
    unsigned slot = commit_launch(pending, watched);
    if (watched)
        watch_command(record, words, clEnqueueNDRangeKernel_event, slot);
}

cl_int launches_enqueue(struct thread *thread, const struct invocation *call)
{
    uint64_t *words = call->words;
    if (!is_quick(thread) || !is_ordinary(words))
        return calls_record(thread, call);

    if (atomic_load_explicit(&log_wants_tending, memory_order_relaxed))
        checkpoints_tend(words[clEnqueueNDRangeKernel_queue]);
    host_writes_before_launch(thread, words[clEnqueueNDRangeKernel_queue],
                              words[clEnqueueNDRangeKernel_kernel]);

    struct pending_record pending;
    if (!pending_open_at(&pending, thread, 0, CALL_clEnqueueNDRangeKernel, words, LAUNCH_WORDS))
        return calls_record(thread, call);

    bool has_arrays = attach_arrays(pending.record, words, false);
    calls_locate(&pending, call->caller);
    pending_publish(&pending);
    pause_enter(&pending);

    cl_event event = NULL;
    bool watched = watch_is_due(thread, words[clEnqueueNDRangeKernel_queue]);
    if (watched && !words[clEnqueueNDRangeKernel_event])
        words[clEnqueueNDRangeKernel_event] = (uint64_t)&event;
    watch_work_begins();

    cl_int status = (cl_int)call->forward(words);
    if (!thread_is_current(thread))
        return status;

    pending.record->status = status;
    end_launch(&pending, words, has_arrays, watched);
    pause_leave(thread);
    thread_leave(thread);
    if (status != CL_SUCCESS)
        calls_check_failure(pending.record, false);
    return status;
}
