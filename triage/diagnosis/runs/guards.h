/*
 * Plays on a real device with an inaccessible page after each buffer and with debug information.
 * This is the way to a bad access where there is no checker, or it cannot run the trace.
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

/* On success the launch that makes the access has become the call at fault. */
bool find_guarded_access(struct inquiry *inquiry, struct bad_access *access);
