#include "runner/worker/executor.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runner/worker/actions.h"
#include "runner/worker/loaded_script.h"
#include "runner/worker/step_order.h"

static _Thread_local int32_t thread_id;
static _Thread_local uint32_t current_step = NO_STEP;

static void tell_debugger(const struct step *step, int status)
{
    const char *name = loaded.api->status_name(status);
    if (worker_is_debugged() && step->action < api_call_count)
        fprintf(stderr, "%s%s returned %s (%d)\n", loaded.progress->text,
                api_calls[step->action].name, name ? name : "an error", status);
}

__attribute__((noreturn)) static void reject(uint32_t index)
{
    if (!worker_claim(WORKER_REJECTED))
        worker_stand_by();

    loaded.progress->rejected_step = index;
    fflush(stdout);
    worker_leave();
}

static void expect_hang(void)
{
    loaded.progress->may_hang = true;
    if (worker_is_debugged())
        alarm((unsigned)loaded.header->final_hang_timeout);
}

static void run_step(uint32_t index, enum waiter waiter)
{
    const struct step *step = &loaded.steps[index];
    struct step_result *result = &loaded.results[index];
    if (!thread_id)
        thread_id = gettid();

    step_order_await(index, waiter);
    result->thread_id = thread_id;
    if (step->may_hang)
        expect_hang();
    step_order_announce(index, STEP_BEGUN);

    uint32_t outer_step = current_step;
    current_step = index;
    for (uint64_t done = 0; done <= step->repeats; done++) {
        result->status = action_perform(step);
        loaded.progress->calls_ended++;
        if (result->status != 0)
            tell_debugger(step, result->status);
        if (result->status != 0 && step->must_succeed)
            reject(index);
    }
    if (step->action == ACTION_FORK)
        thread_id = gettid();
    current_step = outer_step;
    step_order_announce(index, STEP_ENDED);
}

static void run_steps(uint32_t first, enum waiter waiter)
{
    for (uint32_t index = first; index != NO_STEP; index = loaded.steps[index].next)
        run_step(index, waiter);
}

/* ---- Callbacks */

/* The steps of all its invocations run in the first. */
void executor_run_callback(void *user_data)
{
    atomic_uint *firsts = (atomic_uint *)loaded_script_numbers(&loaded.header->callbacks);
    uint32_t first = atomic_exchange(&firsts[(uintptr_t)user_data], NO_STEP);
    run_steps(first, current_step == NO_STEP ? WAITER_CALLBACK : WAITER_NESTED);
}

/* ---- Threads */

/* Stands for the application's own exit handlers: they make its last calls, and take their time. */
static void finish_exit(void)
{
    if (!loaded.progress || !loaded.progress->exiting || current_step == NO_STEP)
        return;

    step_order_announce(current_step, STEP_ENDED);
    run_steps(loaded.steps[current_step].next, WAITER_THREAD);
    action_settle();
}

void executor_prepare_exit(void)
{
    atexit(finish_exit);
}

static void *run_thread(void *first)
{
    run_steps(*(uint32_t *)first, WAITER_THREAD);
    return NULL;
}

void executor_run(const struct driver *driver)
{
    loaded.slots[SLOT_PLATFORM] = driver->platform;
    loaded.slots[SLOT_DEVICE] = driver->device;

    uint32_t *firsts = loaded_script_numbers(&loaded.header->threads);
    for (; firsts[0] < loaded.header->parent_steps; firsts[0] = loaded.steps[firsts[0]].next)
        run_step(firsts[0], WAITER_THREAD);

    pthread_t threads[MOST_THREADS] = {0};
    for (size_t i = 1; i < loaded.header->threads.count; i++) {
        if (pthread_create(&threads[i], NULL, run_thread, &firsts[i]) != 0)
            worker_fail("cannot start as many threads as the trace has");
    }

    run_steps(firsts[0], WAITER_THREAD);
    for (size_t i = 1; i < loaded.header->threads.count; i++)
        pthread_join(threads[i], NULL);

    fflush(stdout);
    if (!worker_claim(WORKER_FINISHED))
        worker_stand_by();
    worker_leave();
}
