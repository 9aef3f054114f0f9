/* What every reader of a trace may rely on, checked where a trace comes in. */
#pragma once

#include "core/trace/trace.h"

/* Objects and calls are in order, values suit their parameters, and mentioned objects exist. */
MUST_CHECK struct error *trace_check(const struct trace *trace);
