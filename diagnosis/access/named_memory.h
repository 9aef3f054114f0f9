/* The name that the user knows a kernel's variable by. */
#pragma once

#include "diagnosis/context/context.h"

/* "`tile`" for the memory that the line uses in that space, or NULL. */
const char *named_memory_phrase(struct diagnosis_context *context, const struct named_memory *named,
                                const char *space, int line);
