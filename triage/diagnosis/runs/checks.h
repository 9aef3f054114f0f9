/* Runs the trace on the checker: the part that faults where a device finds that, else all. */
#pragma once

#include "runner/play.h"
#include "triage/diagnosis/inquiry.h"

struct checks {
    struct trace *trace;              /* what was checked, or NULL where nothing could be */
    const struct call *launch;        /* the launch that this is a part of; NULL for the whole */
    const struct play_result *result; /* or NULL */
    bool is_complete; /* the checker ran to the end of all that the fault can lie in */
};

/* Made when first asked for. The inquiry owns it. */
const struct checks *inquiry_checks(struct inquiry *inquiry);
void checks_free(struct checks *checks);

/* What the checker said; never NULL. */
const struct complaint_list *inquiry_complaints(struct inquiry *inquiry);

bool is_invalid_access(const struct complaint *complaint);

/* Oclgrind reports "Invalid read of size 4" in kernel add at line 4 */
const char *complaint_phrase(struct inquiry *inquiry, const struct complaint *complaint);

/* The launch, in the report's trace, that a complaint is about; or NULL. */
const struct call *complaint_launch(struct inquiry *inquiry, const struct complaint *complaint);

/* The first data race or uninitialized value in the kernel at fault, or in any if none is known. */
const struct complaint *find_strict_complaint(struct inquiry *inquiry);
