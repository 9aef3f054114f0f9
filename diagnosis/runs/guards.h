/*
 * Replays on a real device with an inaccessible page after each buffer and with debug information.
 * They explain the address at which the device really faults; the checker is a second opinion.
 */
#pragma once

#include "diagnosis/context/context.h"
#include "diagnosis/runs/access.h"

/* The launch whose kernel faults, as it is or against a guard page; NULL for a hang too. */
const struct call *find_suspect_launch(struct diagnosis_context *context);

/* Whether that replay was made, and no kernel faulted in it. */
bool guards_ran_clean(struct diagnosis_context *context);

/* The line at which the kernel at fault faults, or 0. */
int find_faulting_line(struct diagnosis_context *context);

/*
 * The fault of a real device that has room for small overruns, so that those do not hide a wild
 * access behind them; NULL where no kernel faults then.
 */
const struct replay_result *fault_with_room(struct diagnosis_context *context);

/* Gives the searches that follow the same room. */
void make_room(struct diagnosis_context *context);

/* Finds the array of fixed size that the access's work-item, of the launch at fault, overruns. */
bool find_array(struct diagnosis_context *context, struct bad_access *access);

/* On success the launch that makes the access has become the call at fault. */
bool find_guarded_access(struct diagnosis_context *context, struct bad_access *access);
