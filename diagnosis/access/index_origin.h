/* Where the index of a bad access came from. Each claim is shown by changing that input. */
#pragma once

#include "diagnosis/runs/access.h"
#include "diagnosis/runs/inputs.h"

struct index_origin {
    const char *phrase;     /* "the index was read from element 6 of `cells`", or NULL */
    struct element element; /* that the index comes from, if any */
    bool is_hosts;          /* the index is an integer that the host gave */
};

/* For an access by the launch at fault. `element_size` is that of its target, or 0. */
struct index_origin find_index_origin(struct diagnosis_context *context,
                                      const struct bad_access *access, int64_t index,
                                      uint64_t element_size);
