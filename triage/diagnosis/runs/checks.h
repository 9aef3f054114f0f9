/* Runs the trace on the checker: all of it where that is quick, else the part that faults. */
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

/* The launch, in the report's trace, that a complaint is about; or NULL. */
const struct call *complaint_launch(struct inquiry *inquiry, const struct complaint *complaint);

/* The first complaint of the slower checks, for data races and uninitialized values; or NULL. */
const struct complaint *find_strict_complaint(struct inquiry *inquiry);
