/* What `ptx` tells of the values that led one thread of the launch at fault to its mistake. */
#pragma once

#include "diagnosis/context/context.h"
#include "diagnosis/runs/access.h"
#include "runner/result/checker_findings.h"

/* What ends a launch on `ptx` that may be the one at fault; or NULL. */
const struct checker_finding *find_ending(struct diagnosis_context *context);

/* "compares 7 with 3", from a finding's details; or NULL. */
const char *comparisons_in(struct diagnosis_context *context, const char *details);

struct explanation {
    bool has_pointer;
    uint64_t pointer;
    const struct launch_argument *argument; /* that it is, or NULL */
    uint64_t pointer_address;               /* else where it was read */

    bool has_overflow;
    int overflow_line;
    int64_t overflown;    /* the value that 32 bits could not hold */
    int64_t exact_offset; /* of the access from its pointer, with 64 */

    const char *comparisons; /* before a failed assertion: "compares 7 with 3"; or NULL */
};

/* Runs the trace again, and follows that thread. All is zero where that cannot be done. */
struct explanation explain(struct diagnosis_context *context, const struct bad_access *access);

const struct launch_argument *explained_target(struct diagnosis_context *context,
                                               const struct bad_access *access);
