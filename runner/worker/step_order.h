/*
 * Keeps the order between threads that the trace shows: a step begins after every earlier one has
 * begun, and after those have ended that had ended by then. Calls that overlapped may again.
 */
#pragma once

#include "runner/script/format.h"

enum waiter {
    WAITER_THREAD,
    WAITER_CALLBACK, /* on a driver's thread, which others may depend on: it waits only briefly */
    WAITER_NESTED,   /* a callback inside one of our own calls: it cannot wait at all */
};

void step_order_await(uint32_t step, enum waiter waiter);

/* Moves the step on to that state, and wakes those who wait for it. */
void step_order_announce(uint32_t step, enum step_state state);
