/* Rewrites a trace so that its plain calls do all that a replay would, on any machine. */
#pragma once

#include "core/report/privacy.h"
#include "core/report/symptoms/symptom.h"

/*
 * In the new trace each program is one string with its headers inlined, no text holds a private
 * path, kernels are made by name, a guarded buffer lies in a guarded host region, and queues with
 * work left are finished. Calls that come from one share its number.
 */
struct trace *stage_trace(const struct trace *trace, const struct fault *fault,
                          const struct privacy *privacy);
