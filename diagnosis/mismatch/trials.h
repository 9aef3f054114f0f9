/* Runs a mismatch's launch again, perhaps changed, and looks at its results. */
#pragma once

#include "diagnosis/context/context.h"
#include "runner/outcome.h"

/* One on which the results are as expected, a real one if there is any; or NULL. */
const struct device *passing_device(const struct diagnosis_context *context);

/* A copy of the report's trace with that before each source. */
struct trace *trace_with_prelude(const struct diagnosis_context *context, const char *prelude);

/* What the changed trace leaves in the argument; NULL where it did not run. Options may be NULL. */
GBytes *results_on(struct diagnosis_context *context, const struct trace *changed,
                   const struct device *device, const struct replay_options *options);

/* Whether both are there, and differ by the mismatch's rule. */
bool results_differ(const struct diagnosis_context *context, GBytes *first, GBytes *second);

/* Whether the change gives other results on that device than the report's own trace does. */
bool change_moves_results(struct diagnosis_context *context, const struct trace *changed,
                          const struct device *device);

/* Whether the device that differs then agrees with one that passes, or with what is expected. */
bool change_ends_difference(struct diagnosis_context *context, const struct trace *changed);
