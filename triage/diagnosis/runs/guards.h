/*
 * Plays on a real device with an inaccessible page after each buffer and with debug information.
 * They explain the address at which the device really faults; the checker is a second opinion.
 */
#pragma once

#include "triage/diagnosis/inquiry.h"
#include "triage/diagnosis/runs/access.h"

/* The launch whose kernel faults, as it is or against a guard page; NULL for a hang too. */
const struct call *find_suspect_launch(struct inquiry *inquiry);

/* Whether that play was made, and no kernel faulted in it. */
bool guards_ran_clean(struct inquiry *inquiry);

/* The line at which the kernel at fault faults, or 0. */
int find_faulting_line(struct inquiry *inquiry);

/*
 * The fault of a real device that has room for small overruns, so that those do not hide a wild
 * access behind them; NULL where no kernel faults then.
 */
const struct play_result *fault_with_room(struct inquiry *inquiry);

/* Gives the searches that follow the same room. */
void make_room(struct inquiry *inquiry);

/* Finds the array of fixed size that the access's work-item, of the launch at fault, overruns. */
bool find_array(struct inquiry *inquiry, struct bad_access *access);

/* On success the launch that makes the access has become the call at fault. */
bool find_guarded_access(struct inquiry *inquiry, struct bad_access *access);
