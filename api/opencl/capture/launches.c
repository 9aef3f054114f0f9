#include "api/opencl/capture/launches.h"

#include "api/opencl/capture/driver.h"
#include "collector/recorder/attachments/arguments.h"
#include "collector/recorder/attachments/host_writes.h"
#include "collector/recorder/calls/calls.h"
#include "collector/recorder/calls/failure.h"
#include "collector/recorder/calls/start.h"
#include "collector/recorder/calls/watch.h"
#include "collector/recorder/checkpoints/checkpoints.h"
#include "collector/recorder/checkpoints/pause.h"
#include "collector/recorder/journal/repeats.h"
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
static inline bool is_quick(void)
{
    return atomic_load_explicit(&session.journal->clock, memory_order_relaxed) > FIRST_QUICK_TICK &&
           !session.exact;
}

/* As any other wrapper does, for a thread that may have entered as usual. */
static inline __attribute__((always_inline)) cl_int record_generally(struct thread *entered,
                                                                     const struct invocation *call)
{
    struct thread *thread = entered ?: thread_enter(recorder_thread());
    return (cl_int)(thread ? calls_record(thread, call) : call->forward(call->words));
}

/* ---- Arguments */

static inline uint64_t forward_argument(const uint64_t *words)
{
    return driver.clSetKernelArg((cl_kernel)words[clSetKernelArg_kernel],
                                 words[clSetKernelArg_index], words[clSetKernelArg_size],
                                 (const void *)words[clSetKernelArg_value]);
}

static __attribute__((noinline)) void commit_argument(struct thread *thread,
                                                      struct journal_record *record)
{
    struct pending_record pending = {.thread = thread, .record = record};
    const void *value = (const void *)record->words[clSetKernelArg_value];
    if (record->status != CL_SUCCESS || session.no_data)
        arguments_attach_inputs(&pending);
    else if (value && !record_attachment(record, clSetKernelArg_value))
        pending_attach(&pending, clSetKernelArg_value, value, record->words[clSetKernelArg_size]);

    {
        LOCK_SCOPE;
        record->began = record->began ?: session_tick();
        pending_end(&pending);

        if (record->status != CL_SUCCESS || bindings_set(&pending))
            pending_commit(&pending);
    }
    if (record->status != CL_SUCCESS)
        failure_note(record);
}

/* False where bindings_set() must see to it. */
static inline bool commit_number(struct thread *thread, struct journal_record *record,
                                 struct argument_memo *memo)
{
    uint64_t value =
        bindings_small_value((const void *)record->words[clSetKernelArg_value], memo->size);
    *(uint64_t *)record_attach(record, clSetKernelArg_value, FORM_INLINE, memo->size) = value;

    ROUTINE_LOCK_SCOPE;
    record->began = session_tick();
    record->ended = record->began + 1;
    if (!bindings_set_number(memo, record, value))
        return false;

    repeats_commit(thread, record, ARGUMENT_WORDS + 1, &memo->original);
    return true;
}

/* Ends a staged call that has failed, or has set another value than its memo's. */
static __attribute__((noinline)) cl_int change_argument(struct thread *thread, cl_int status,
                                                        const void *caller)
{
    struct journal_record *record = (struct journal_record *)thread->shared.stage;
    const uint64_t *words = record->words;
    record->status = status;

    /* The driver may have run a callback, whose calls may have replaced the memo. */
    struct argument_memo *memo =
        bindings_memo(thread, words[clSetKernelArg_kernel], words[clSetKernelArg_index],
                      words[clSetKernelArg_size], true);
    record->site =
        memo ? sites_native_again(thread, caller, &memo->site) : sites_native(thread, caller);
    if (status != CL_SUCCESS || !memo || !memo->number_setter ||
        !commit_number(thread, record, memo))
        commit_argument(thread, record);

    thread_leave(thread);
    return status;
}

/* By the record, so that the wrapper need not keep its parameters across the driver's call. */
static inline bool sets_value(const struct journal_record *record, uint64_t known)
{
    const void *value = (const void *)record->words[clSetKernelArg_value];
    return !value || bindings_small_value(value, record->words[clSetKernelArg_size]) == known;
}

/* `thread` is NULL unless it has entered as usual. */
static __attribute__((noinline)) cl_int set_new_argument(cl_kernel kernel, cl_uint index,
                                                         size_t size, const void *value,
                                                         struct thread *thread, const void *caller)
{
    uint64_t words[ARGUMENT_WORDS] = {(uint64_t)kernel, index, size, (uint64_t)value};
    if (!thread || !is_quick())
        return record_generally(
            thread, &(struct invocation){CALL_clSetKernelArg, words, forward_argument, caller});

    struct pending_record pending =
        pending_open_as_usual(thread, CALL_clSetKernelArg, words, ARGUMENT_WORDS);
    pending_begin(&pending);
    pending_publish(&pending);
    cl_int status = (cl_int)forward_argument(words);

    if (thread_is_current(thread)) {
        pending.record->status = status;
        pending.record->site = sites_native(thread, caller);
        commit_argument(thread, pending.record);
        thread_leave(thread);
    }
    return status;
}

/* Most loops set most arguments again and again to what they are. That takes no lock or tick. */
cl_int CL_API_CALL launches_set_argument(cl_kernel kernel, cl_uint index, size_t size,
                                         const void *value)
{
    const uint64_t words[ARGUMENT_WORDS] = {(uint64_t)kernel, index, size, (uint64_t)value};
    struct thread *thread = thread_enter_as_usual();
    const struct argument_memo *memo =
        thread ? bindings_memo(thread, (uint64_t)kernel, index, size, value) : NULL;
    if (__builtin_expect(!memo, false))
        return set_new_argument(kernel, index, size, value, thread, __builtin_return_address(0));

    uint64_t known = memo->value;
    struct pending_record pending =
        pending_open_as_usual(thread, CALL_clSetKernelArg, words, ARGUMENT_WORDS);
    pending_publish(&pending);
    cl_int status = (cl_int)forward_argument(words);
    if (__builtin_expect(!thread_is_current(thread), false))
        return status;

    if (__builtin_expect(status != CL_SUCCESS || !sets_value(pending.record, known), false))
        return change_argument(thread, status, __builtin_return_address(0));
    thread_leave(thread);
    return status;
}

/* ---- Launches */

static inline uint64_t forward_launch(const uint64_t *words)
{
    return driver.clEnqueueNDRangeKernel((cl_command_queue)words[clEnqueueNDRangeKernel_queue],
                                         (cl_kernel)words[clEnqueueNDRangeKernel_kernel],
                                         words[clEnqueueNDRangeKernel_dimensions],
                                         (const size_t *)words[clEnqueueNDRangeKernel_offset],
                                         (const size_t *)words[clEnqueueNDRangeKernel_global],
                                         (const size_t *)words[clEnqueueNDRangeKernel_local],
                                         words[clEnqueueNDRangeKernel_wait_count],
                                         (const cl_event *)words[clEnqueueNDRangeKernel_wait_list],
                                         (cl_event *)words[clEnqueueNDRangeKernel_event]);
}

/* The addresses from which an array is known to be readable. */
struct readable {
    uint64_t start;
    uint64_t size;
};

/* Moves `end` past the copy. False where the array may be unreadable. */
static inline __attribute__((always_inline)) bool append_array(uint64_t **end,
                                                               const uint64_t *words, int position,
                                                               size_t count,
                                                               struct readable readable)
{
    uint64_t address = words[position];
    size_t size = count * sizeof(uint64_t);
    if (!address)
        return true;
    if (address - readable.start >= readable.size)
        return false;

    *(struct journal_attachment *)*end = (struct journal_attachment){position, FORM_INLINE, size};
    copy_words(*end + 1, (const void *)address, count);
    *end += 1 + count;
    return true;
}

/* All or none. */
static inline __attribute__((always_inline)) bool
attach_arrays(struct journal_record *record, const uint64_t *words, struct readable readable)
{
    uint64_t *end = &record->words[LAUNCH_WORDS];
    size_t dimensions = words[clEnqueueNDRangeKernel_dimensions];
    if (!append_array(&end, words, clEnqueueNDRangeKernel_offset, dimensions, readable) ||
        !append_array(&end, words, clEnqueueNDRangeKernel_global, dimensions, readable) ||
        !append_array(&end, words, clEnqueueNDRangeKernel_local, dimensions, readable) ||
        !append_array(&end, words, clEnqueueNDRangeKernel_wait_list,
                      words[clEnqueueNDRangeKernel_wait_count], readable))
        return false;

    record->size = (char *)end - (char *)record;
    return true;
}

/* The stack above the running wrapper, or nothing where that runs on another. */
static inline struct readable live_stack(const struct thread *thread)
{
    const char *frame = thread->nesting.wrapper;
    const char *end = frame + LONGEST_ARRAY * sizeof(uint64_t);
    bool is_own = frame >= thread->stack_low && end < thread->stack_high;
    return (struct readable){(uint64_t)frame, is_own ? thread->stack_high - end : 0};
}

/* OpenCL forbids it, but drivers let programs do it. Such a list cannot be copied afterwards. */
static inline bool overwrites_wait_list(const uint64_t *words)
{
    return words[clEnqueueNDRangeKernel_event] - words[clEnqueueNDRangeKernel_wait_list] <
           words[clEnqueueNDRangeKernel_wait_count] * sizeof(cl_event);
}

static inline bool is_ordinary(const uint64_t *words)
{
    return calls_have_launched && words[clEnqueueNDRangeKernel_dimensions] <= LONGEST_ARRAY &&
           words[clEnqueueNDRangeKernel_wait_count] <= LONGEST_ARRAY &&
           !overwrites_wait_list(words);
}

static __attribute__((noinline)) void
end_refused_launch(struct thread *thread, struct journal_record *record, bool has_arrays)
{
    struct pending_record pending = {.thread = thread, .record = record};
    if (!has_arrays)
        arguments_attach_inputs(&pending);
    pending_commit(&pending);
    watch_work_ends();
    pause_leave(thread);
    thread_leave(thread);
    calls_check_failure(record, false);
}

/* `own_event` is the recorder's, where the launch is watched and the application wants none. */
static inline __attribute__((always_inline)) void end_launch(struct thread *thread,
                                                             struct journal_record *record,
                                                             struct launch_memo *memo, bool watched,
                                                             const cl_event *own_event)
{
    const uint64_t *words = record->words;
    const uint64_t *given = (const uint64_t *)words[clEnqueueNDRangeKernel_event];
    uint64_t event = given ? *given : 0;
    failure_note_success(EFFECT_LAUNCH);
    if (given)
        *(uint64_t *)record_attach(record, clEnqueueNDRangeKernel_event, FORM_INLINE,
                                   sizeof event) = event;
    if (watched)
        record->flags |= RECORD_WATCHED;

    uint64_t kernel = words[clEnqueueNDRangeKernel_kernel];
    unsigned slot = 0;
    {
        ROUTINE_LOCK_SCOPE;
        const struct live_object *queue = queues_note_launch_after(
            &memo->noted, words[clEnqueueNDRangeKernel_queue], kernel, record->began, event);
        repeats_commit(thread, record, LAUNCH_WORDS, &memo->original);
        if (watched)
            slot = watch_slot(queue);
    }
    if (watched)
        watch_command(record, given ? event : (uint64_t)*own_event, !given, slot);

    pause_leave(thread);
    thread_leave(thread);
}

static inline __attribute__((always_inline)) cl_int launch(struct thread *thread, uint64_t *words,
                                                           const void *caller)
{
    uint64_t queue = words[clEnqueueNDRangeKernel_queue];
    struct launch_memo *memo = thread_launch_memo(thread, words[clEnqueueNDRangeKernel_kernel]);
    if (atomic_load_explicit(&log_wants_tending, memory_order_relaxed))
        checkpoints_tend(queue);
    if (atomic_load_explicit(&host_writes_are_followed, memory_order_relaxed))
        host_writes_before_launch(thread, queue, words[clEnqueueNDRangeKernel_kernel]);

    struct pending_record pending =
        pending_open_as_usual(thread, CALL_clEnqueueNDRangeKernel, words, LAUNCH_WORDS);
    struct journal_record *record = pending.record;
    bool has_arrays = attach_arrays(record, words, live_stack(thread));
    calls_locate_again(&pending, caller, &memo->site);
    pending_publish(&pending);
    pause_enter(&pending);

    cl_event own_event = NULL;
    uint64_t given_event = words[clEnqueueNDRangeKernel_event];
    bool watched = watch_is_due(thread, queue);
    watch_work_begins();

    words[clEnqueueNDRangeKernel_event] = given_event ?: watched ? (uint64_t)&own_event : 0;
    cl_int status = (cl_int)forward_launch(words);
    words[clEnqueueNDRangeKernel_event] = given_event;
    if (!thread_is_current(thread))
        return status;

    record->status = status;
    pending_end(&pending);
    if (status != CL_SUCCESS) {
        end_refused_launch(thread, record, has_arrays);
        return status;
    }

    if (!has_arrays)
        attach_arrays(record, record->words, (struct readable){0, UINT64_MAX});
    end_launch(thread, record, memo, watched, &own_event);
    return status;
}

cl_int CL_API_CALL launches_enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                    const size_t *offset, const size_t *global, const size_t *local,
                                    cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    uint64_t words[LAUNCH_WORDS] = {
        (uint64_t)queue, (uint64_t)kernel, dimensions,          (uint64_t)offset, (uint64_t)global,
        (uint64_t)local, wait_count,       (uint64_t)wait_list, (uint64_t)event,
    };
    struct thread *thread = thread_enter_as_usual();
    if (__builtin_expect(thread && is_quick() && is_ordinary(words), true))
        return launch(thread, words, __builtin_return_address(0));

    /* A copy, so that the words above can stay in registers. */
    uint64_t copy[LAUNCH_WORDS];
    memcpy(copy, words, sizeof words);
    return record_generally(thread,
                            &(struct invocation){CALL_clEnqueueNDRangeKernel, copy, forward_launch,
                                                 __builtin_return_address(0)});
}
