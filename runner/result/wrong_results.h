/* Holds a replay of a mismatch's trace, under replay_options_for(), to the results it expects. */
#pragma once

#include "runner/result/replay_result.h"

/* What the trace's last read gave; NULL where the replay did not get that far. */
GBytes *replay_results(const struct fault *fault, const struct trace *trace,
                       const struct replay_result *result);

/* `found`, if not NULL, gets what expectation_is_missed() tells. */
bool replay_has_wrong_results(const struct fault *fault, const struct trace *trace,
                              const struct replay_result *result, struct mismatch *found);

/* "out[3] is 12 where 64 is expected", or NULL. The caller frees it. */
char *wrong_results_text(const struct fault *fault, const struct trace *trace,
                         const struct replay_result *result);

/* Whether the fault is a mismatch, and what was expected or what was got is missing. */
bool replay_lacks_results(const struct fault *fault, const struct trace *trace,
                          const struct replay_result *result);
