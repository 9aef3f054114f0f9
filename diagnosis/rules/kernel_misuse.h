/* The causes for these mistakes of the kernel at fault, however they were found. */
#pragma once

#include "diagnosis/context/context.h"

/* Each cites the line, which may be 0, and gives what conclude() does. */
bool conclude_divergence(struct diagnosis_context *context, int line);
bool conclude_unaligned_access(struct diagnosis_context *context, int line);
