/* The line and the work-item of a bad access in a module, which the checker cannot run. */
#pragma once

#include "diagnosis/context/context.h"
#include "diagnosis/runs/access.h"

/* For an access by the launch at fault. Where no more is found, it stays as it is. */
void place_access_in_module(struct diagnosis_context *context, struct bad_access *access);
