/* Runs the trace on the checker: the part that faults where a device finds that, else all. */
#pragma once

#include "diagnosis/context/context.h"
#include "runner/replay_once.h"

struct checks {
    struct trace *trace;                /* what was checked, or NULL where nothing could be */
    const struct call *launch;          /* the launch that this is a part of; NULL for the whole */
    const struct replay_result *result; /* or NULL */
    bool is_complete; /* the checker ran to the end of all that the fault can lie in */
};

/* What a trace costs the checker, in work-items; 0 for one with no launch. */
double trace_checker_work(const struct trace *trace);

/* Whether it was cut off before it had found anything. `result` may be NULL. */
bool checker_ran_out_of_time(const struct replay_result *result);

/* Made when first asked for. The context owns it. */
const struct checks *context_checks(struct diagnosis_context *context);

/* The same run with more settings, NAME=VALUE up to a NULL; or NULL where there was none. */
const struct replay_result *check_again(struct diagnosis_context *context, const char *step,
                                        const char *const *settings);

/* A like run of a changed trace, or NULL. `step` tells it from any other. */
const struct replay_result *check_changed(struct diagnosis_context *context, const char *step,
                                          const struct trace *changed);

/* What the checker said; never NULL. */
const struct checker_finding_list *context_checker_findings(struct diagnosis_context *context);

/* Oclgrind reports "Invalid read of size 4" in kernel add at line 4 */
const char *finding_phrase(struct diagnosis_context *context,
                           const struct checker_finding *finding);

/* The launch, in the report's trace, that a finding is about; or NULL. */
const struct call *finding_launch(struct diagnosis_context *context,
                                  const struct checker_finding *finding);

/* The first data race or uninitialized value in the kernel at fault, or in any if none is known. */
const struct checker_finding *find_strict_finding(struct diagnosis_context *context);
