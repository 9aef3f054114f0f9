/* Functions that a program gets by name, which lead straight to the driver unless wrapped. */
#pragma once

#include "collector/recorder/calls/calls.h"

/* What the program is to be given in the place of `function`. Either may be NULL. */
void *extensions_wrap(const char *name, void *function);

/* Records a clSetKernelExecInfo, for a thread that has entered, and leaves it. */
uint64_t extensions_set_kernel_info(struct thread *thread, const struct invocation *call);
