/* Judges a replay against the fault that a report holds. */
#pragma once

#include "core/report/findings.h"
#include "runner/replay_once.h"

/* The options under which the report's fault can show: guard pages for a corrupt heap, and so on.
 */
struct replay_options replay_options_for(const struct report *report);

/*
 * The outcome of replaying `trace`, which is the report's or was made from it. `detail`, if not
 * NULL, receives a few words on it, or NULL; the caller frees them. OUTCOME_PASSED says only that
 * all calls ran without a fault: replay_on_device() goes on to ask whether that shows anything.
 */
enum outcome replay_outcome(const struct report *report, const struct trace *trace,
                            const struct replay_result *result, char **detail);

/* What the replay came to, for fault_is_shown(). It points into the result. */
struct run_ending replay_observe(const struct fault *expected, const struct trace *trace,
                                 const struct replay_result *result);

/* The access that met a guard page, which points into the result; else all zero. */
struct fault replay_guard_violation(const struct replay_result *result);

/* False where a replay that shows the fault goes on, and so has no `fault` of its own. */
bool fault_ends_replay(const struct fault *fault);
