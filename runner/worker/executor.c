#include "runner/worker/executor.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "api/opencl/table/constants.h"
#include "runner/worker/actions.h"
#include "runner/worker/loaded_script.h"
#include "runner/worker/step_order.h"

static _Thread_local int32_t thread_id;
static _Thread_local uint32_t current_step = NO_STEP;

static void tell_debugger(const struct step *step, int status)
{
    const char *name = api_constant_name(CONSTANTS_STATUS, status);
    if (stage_is_debugged() && step->action < api_call_count)
        fprintf(stderr, "%s%s returned %s (%d)\n", stage.progress->text,
                api_calls[step->action].name, name ? name : "an error", status);
}

__attribute__((noreturn)) static void reject(uint32_t index)
{
    if (!stage_claim(WORKER_REJECTED))
        stage_stand_by();

    stage.progress->rejected_step = index;
    fflush(stdout);
    stage_leave();
}

static void expect_hang(void)
{
    stage.progress->may_hang = true;
    if (stage_is_debugged())
        alarm((unsigned)stage.header->final_hang_timeout);
}

static void run_step(uint32_t index, enum waiter waiter)
{
    const struct step *step = &stage.steps[index];
    struct step_result *result = &stage.results[index];
    if (!thread_id)
        thread_id = gettid();

    turn_await(index, waiter);
    result->thread_id = thread_id;
    if (step->may_hang)
        expect_hang();
    turn_announce(index, STEP_BEGUN);

    uint32_t outer_step = current_step;
    current_step = index;
    for (uint64_t done = 0; done <= step->repeats; done++) {
        result->status = action_perform(step);
        stage.progress->calls_ended++;
        if (result->status != CL_SUCCESS)
            tell_debugger(step, result->status);
        if (result->status != CL_SUCCESS && step->must_succeed)
            reject(index);
    }
    if (step->action == ACTION_FORK)
        thread_id = gettid();
    current_step = outer_step;
    turn_announce(index, STEP_ENDED);
}

static void run_steps(uint32_t first, enum waiter waiter)
{
    for (uint32_t index = first; index != NO_STEP; index = stage.steps[index].next)
        run_step(index, waiter);
}

/* ---- Callbacks */

/* The steps of all its invocations run in the first. */
static void run_callback(void *user_data)
{
    atomic_uint *firsts = (atomic_uint *)stage_numbers(&stage.header->callbacks);
    uint32_t first = atomic_exchange(&firsts[(uintptr_t)user_data], NO_STEP);
    run_steps(first, current_step == NO_STEP ? WAITER_CALLBACK : WAITER_NESTED);
}

#define UNUSED __attribute__((unused))

static void on_context_error(const char *message, UNUSED const void *details, UNUSED size_t size,
                             void *user_data)
{
    fprintf(stderr, "%s\n", message);
    run_callback(user_data);
}

static void on_object(UNUSED void *object, void *user_data)
{
    run_callback(user_data);
}

static void on_event(UNUSED cl_event event, UNUSED cl_int state, void *user_data)
{
    run_callback(user_data);
}

static void on_svm_free(UNUSED cl_command_queue queue, UNUSED cl_uint count, UNUSED void **pointers,
                        void *user_data)
{
    run_callback(user_data);
}

uint64_t performance_callback(enum api_callback signature)
{
    if (signature == CALLBACK_CONTEXT_ERROR)
        return (uintptr_t)on_context_error;
    if (signature == CALLBACK_EVENT)
        return (uintptr_t)on_event;
    if (signature == CALLBACK_SVM_FREE)
        return (uintptr_t)on_svm_free;
    return (uintptr_t)on_object;
}

/* ---- Threads */

/* Stands for the application's own exit handlers: they make its last calls, and take their time. */
static void finish_exit(void)
{
    if (!stage.progress || !stage.progress->exiting || current_step == NO_STEP)
        return;

    turn_announce(current_step, STEP_ENDED);
    run_steps(stage.steps[current_step].next, WAITER_THREAD);
    action_settle();
}

void performance_prepare_exit(void)
{
    atexit(finish_exit);
}

static void *run_thread(void *first)
{
    run_steps(*(uint32_t *)first, WAITER_THREAD);
    return NULL;
}

void performance_run(const struct driver *driver)
{
    stage.slots[SLOT_PLATFORM] = (uintptr_t)driver->platform;
    stage.slots[SLOT_DEVICE] = (uintptr_t)driver->device;

    uint32_t *firsts = stage_numbers(&stage.header->threads);
    for (; firsts[0] < stage.header->parent_steps; firsts[0] = stage.steps[firsts[0]].next)
        run_step(firsts[0], WAITER_THREAD);

    pthread_t threads[MOST_THREADS] = {0};
    for (size_t i = 1; i < stage.header->threads.count; i++) {
        if (pthread_create(&threads[i], NULL, run_thread, &firsts[i]) != 0)
            stage_fail("cannot start as many threads as the trace has");
    }

    run_steps(firsts[0], WAITER_THREAD);
    for (size_t i = 1; i < stage.header->threads.count; i++)
        pthread_join(threads[i], NULL);

    fflush(stdout);
    if (!stage_claim(WORKER_FINISHED))
        stage_stand_by();
    stage_leave();
}
