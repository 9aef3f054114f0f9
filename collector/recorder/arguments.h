/* Attaches to a record what the call's pointers point to, by the roles in the API table. */
#pragma once

#include "collector/recorder/draft.h"

/* Before the call is forwarded. */
void arguments_attach_inputs(struct draft *draft);

/* After it has succeeded. `words` are those that the driver was given. */
void arguments_attach_outputs(struct draft *draft, const uint64_t *words);

/*
 * Checking a pointer outside the stack takes a system call, too dear for a launch or a kernel
 * argument. Those may be copied after the call instead, when its success has shown them readable;
 * while it is in flight, a reader takes them from the process. True where the copy is put off.
 */
bool arguments_attach_or_put_off(struct draft *draft);
void arguments_attach_put_off(struct draft *draft);
