/* The causes that only OpenCL has. operations.c gives each its place among the shared rules. */
#pragma once

#include <inttypes.h>

#include "api/opencl/table/types.h"
#include "diagnosis/context/phrases.h"

bool rule_bad_argument(struct diagnosis_context *context);
bool rule_shared_kernel(struct diagnosis_context *context);
bool rule_maybe_shared_kernel(struct diagnosis_context *context);
bool rule_wait_in_callback(struct diagnosis_context *context);
bool rule_unset_user_event(struct diagnosis_context *context);
bool rule_recursion(struct diagnosis_context *context);
bool rule_unaligned_cast(struct diagnosis_context *context);
bool rule_barrier_for_some(struct diagnosis_context *context);

/* A reason to doubt a driver's fault where two threads set one kernel's arguments; or NULL. */
const char *doubt_from_shared_kernels(struct diagnosis_context *context);
