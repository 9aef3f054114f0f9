#include "collector/recorder/checkpoints/pause.h"

#include <unistd.h>

enum {
    /* A paused thread may hold a driver's lock that the pausing one needs, so it must give up. */
    PATIENCE_NANOSECONDS = 500 * 1000 * 1000,
    NAP_MICROSECONDS = 50,
};

PER_JOURNAL atomic_bool pause_is_on;
static PER_JOURNAL atomic_bool broken;
static PER_THREAD bool is_pausing;

void pause_await_end(void)
{
    uint64_t limit = session_time() + PATIENCE_NANOSECONDS;
    while (pause_is_on && !broken) {
        if (is_pausing || session_time() > limit)
            broken = true;
        else
            usleep(NAP_MICROSECONDS);
    }
}

bool pause_others(void)
{
    if (this_thread->nesting.callback || atomic_exchange(&pause_is_on, true))
        return false;

    ROUTINE_LOCK_SCOPE;
    broken = false;
    is_pausing = !threads_are_busy();
    if (!is_pausing)
        pause_is_on = false;
    return is_pausing;
}

bool pause_holds(void)
{
    return !broken;
}

void pause_end(void)
{
    is_pausing = false;
    pause_is_on = false;
}
