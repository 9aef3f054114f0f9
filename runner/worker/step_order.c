#include "runner/worker/step_order.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <time.h>

#include "runner/worker/loaded_script.h"

enum {
    SPINS = 4000,
    NAP_NANOSECONDS = 20 * 1000 * 1000,
    CALLBACK_NAPS = 3,
    QUIET_NAPS = 50, /* then a callback is taken to come later on this driver, or never */
    BUSY_NANOSECONDS = NAP_NANOSECONDS / 20,
};

static atomic_uint sleepers;
static atomic_uint known_begun; /* all steps before this one have begun */
static atomic_uint known_ended; /* likewise, in `end_order` */
static atomic_bool callbacks_are_late;

static bool has_reached(uint32_t step, enum step_state state)
{
    return loaded.results[step].state >= state;
}

static void nap(uint32_t step, enum step_state state, bool is_timed)
{
    const struct timespec length = {0, NAP_NANOSECONDS};
    sleepers++;
    uint32_t seen = loaded.results[step].state;
    if (seen < state)
        syscall(SYS_futex, &loaded.results[step].state, FUTEX_WAIT_PRIVATE, seen,
                is_timed ? &length : NULL, NULL, 0);
    sleepers--;
}

static int64_t processor_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* A driver may call back at another point than it did in the application. */
static void await_callback(uint32_t step, enum step_state state)
{
    int patience = callbacks_are_late ? 1 : QUIET_NAPS;
    for (int quiet = 0; !has_reached(step, state) && quiet < patience;) {
        int64_t before = processor_time();
        nap(step, state, true);
        quiet = processor_time() - before > BUSY_NANOSECONDS ? 0 : quiet + 1;
    }
    if (!has_reached(step, state))
        callbacks_are_late = true;
}

/* False where a callback gave up waiting. */
static bool await_state(uint32_t step, enum step_state state, enum waiter waiter)
{
    for (int i = 0; i < SPINS; i++) {
        if (has_reached(step, state))
            return true;
    }

    if (waiter == WAITER_CALLBACK) {
        for (int i = 0; i < CALLBACK_NAPS && !has_reached(step, state); i++)
            nap(step, state, true);
        return has_reached(step, state);
    }

    if (loaded.steps[step].in_callback) {
        await_callback(step, state);
        return true;
    }
    while (!has_reached(step, state))
        nap(step, state, false);
    return true;
}

static void raise_to(atomic_uint *known, unsigned value)
{
    unsigned seen = *known;
    while (seen < value && !atomic_compare_exchange_weak(known, &seen, value))
        continue;
}

void step_order_await(uint32_t step, enum waiter waiter)
{
    if (loaded.header->end_order.count == 0 || waiter == WAITER_NESTED)
        return;

    for (unsigned i; (i = known_begun) < step; raise_to(&known_begun, i + 1)) {
        if (!await_state(i, STEP_BEGUN, waiter))
            return;
    }

    const uint32_t *end_order = loaded_script_numbers(&loaded.header->end_order);
    for (unsigned i; (i = known_ended) < loaded.steps[step].ends_before;
         raise_to(&known_ended, i + 1)) {
        if (!await_state(end_order[i], STEP_ENDED, waiter))
            return;
    }
}

void step_order_announce(uint32_t step, enum step_state state)
{
    loaded.results[step].state = state;
    if (sleepers)
        syscall(SYS_futex, &loaded.results[step].state, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}
