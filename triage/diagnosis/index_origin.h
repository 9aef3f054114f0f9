/* Where the index of a bad access came from: which buffer held it, and what last wrote that. */
#pragma once

#include "triage/diagnosis/inquiry.h"
#include "triage/diagnosis/runs/access.h"

/*
 * For an access by the launch at fault to its argument `target`, a phrase such as "the index was
 * read from element 6 of `cells`, last written by ..."; or NULL. `index` is NULL where unknown.
 */
const char *index_origin_phrase(struct inquiry *inquiry, const struct bad_access *access,
                                const struct launch_argument *target, const int64_t *index);
