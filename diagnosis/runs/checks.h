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

/* Made when first asked for. The context owns it. */
const struct checks *context_checks(struct diagnosis_context *context);

/* What the checker said; never NULL. */
const struct checker_finding_list *context_checker_findings(struct diagnosis_context *context);

bool is_invalid_access(const struct checker_finding *finding);

/* Oclgrind reports "Invalid read of size 4" in kernel add at line 4 */
const char *finding_phrase(struct diagnosis_context *context,
                           const struct checker_finding *finding);

/* The launch, in the report's trace, that a finding is about; or NULL. */
const struct call *finding_launch(struct diagnosis_context *context,
                                  const struct checker_finding *finding);

/* The first data race or uninitialized value in the kernel at fault, or in any if none is known. */
const struct checker_finding *find_strict_finding(struct diagnosis_context *context);
