/* Puts in words a mistake that a check found in a kernel. */
#pragma once

#include "diagnosis/context/context.h"

/* A sentence less its end, about the launch at fault. It cites the line and the work-item. */
const char *violation_phrase(struct diagnosis_context *context, const struct violation *violation);
