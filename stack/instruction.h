/* Names a faulting instruction alike in every run, even in generated code that has no module. */
#pragma once

#include "stack/unwind.h"

/*
 * A digest of the innermost activation's machine code, and of its nearest callers', so that a
 * shared helper differs by who called it. The caller frees it.
 */
char *instruction_digest(const struct activations *activations, const struct maps *maps,
                         struct memory *memory);
