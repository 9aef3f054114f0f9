/* The inputs of the launch at fault that a sample's bad value depends on, each shown by a change.
 */
#pragma once

#include "diagnosis/runs/sample.h"

/* A place in a buffer argument. Its `argument` is NULL where none was found. */
struct element {
    const struct launch_argument *argument;
    uint32_t memory; /* the whole buffer */
    uint64_t offset; /* in that, in bytes */
    uint64_t size;
    bool moves; /* a small change moves the bad value; else a larger one ends it */
};

/* The integer that is the index itself: one more in it gives `step` more in the bad value. */
struct element find_index_element(const struct sample *sample, int64_t index, int64_t step);

/* Any element of this argument that the bad value depends on. */
struct element find_deciding_element(const struct sample *sample,
                                     const struct launch_argument *argument);

/* Whether a small change to this argument, which is a number, moves the bad value. */
bool scalar_moves_value(const struct sample *sample, const struct launch_argument *argument);

/* Whether the value is good with 0 for that number. */
bool scalar_decides(const struct sample *sample, const struct launch_argument *argument);

/* Whether a neighbouring work-item has another bad value. */
bool work_item_moves_value(const struct sample *sample);
