/* The calls that let a trace's last commands run, so that a fault in one has time to show. */
#pragma once

#include "core/trace/trace.h"

/* Sets the user events that are still unset, unless it is to hang, and finishes busy queues. */
void trace_add_ending(struct trace *trace, bool is_to_hang);
