/*
 * Finds the threads that a driver starts, as those that appear during a set-up call, and asks each
 * by a signal to adopt an alternate stack. One thread at a time may call these.
 */
#pragma once

/* Takes all threads that exist now for the application's. */
void driver_threads_exclude_present(void);

void driver_threads_equip_new(void);
