/*
 * A float that an integer cannot hold, such as a NaN, converts to what the device likes. So it may
 * fault as an index on one driver and pass on the next, the checker included.
 */
#pragma once

#include "diagnosis/access/index_origin.h"
#include "diagnosis/runs/watch.h"

struct conversions {
    bool is_known;            /* all that the kernels convert was seen, on the device that faults */
    const struct site *first; /* that was given such a value, or NULL */
    const struct site *cause; /* the fault goes where this one alone gives 0 instead; or NULL */
    struct bad_value_list values;
};

/* Made when first asked for. The context owns it. */
const struct conversions *context_conversions(struct diagnosis_context *context);

/* "line 4, in rank" */
const char *site_place_phrase(struct diagnosis_context *context, const struct site *site);

/* "a NaN cast to int at line 4, in rank, from element 201 of `weights`", for the `cause`. */
const char *conversion_phrase(struct diagnosis_context *context, const struct bad_access *access,
                              const struct index_origin *origin);
