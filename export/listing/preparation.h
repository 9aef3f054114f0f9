/* Rewrites a trace so that its plain calls do all that a replay would, on any machine. */
#pragma once

#include "core/report/privacy.h"
#include "core/report/symptoms/symptom.h"

/*
 * The new trace is portable, no text in it holds a private path, a guarded buffer lies in a guarded
 * host region, and queues with work left are finished.
 */
struct trace *trace_prepare_for_listing(const struct trace *trace, const struct fault *fault,
                                        const struct privacy *privacy);
