/*
 * What led the followed thread to a fault, as further lines about that; for another thread they are
 * "". The caller frees them. api/cuda/rules/explanation.c reads them.
 */
#pragma once

#include "api/cuda/ptx/runtime/running.h"

/* Where its pointer came from, and the arithmetic of 32 bits whose overflow alone made it stray. */
char *explain_access(const struct thread_of_block *thread, unsigned site, uint64_t address,
                     const struct region *origin);

/* The comparisons that decided its last branch. */
char *explain_branch(const struct thread_of_block *thread);
