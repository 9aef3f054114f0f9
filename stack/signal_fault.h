/* What a signal says about a fault: its address, the kind of access, an abort's message. */
#pragma once

#include "stack/symbols.h"

/*
 * Where a handler caught the fault and raised it again, this describes the first signal and drops
 * the handler's activations from the front of the faulting thread's.
 */
void fault_describe_signal(struct fault *fault, const struct thread_snapshot *snapshot,
                           struct activations *activations, struct symbols *symbols,
                           struct memory *memory);
