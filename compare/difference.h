/* Tells a true difference between two parties' results from what the specification allows. */
#pragma once

#include "compare/batch.h"
#include "compare/numbers.h"

struct difference {
    uint64_t first; /* among the argument's numbers */
    uint64_t count; /* 0 where there is no true difference */
    bool is_unordered;
    bool is_sensitive; /* others of its numbers may pass their tolerance on a correct device */
};

/* Between that party and the reference. It gives `numbers` its tolerances. */
struct difference difference_find(struct batch *batch, const struct compared_launch *launch,
                                  struct argument_numbers *numbers, size_t party);

/*
 * What the party left in the argument, with the reference's numbers for those that it has no say
 * on; NULL where it has no results.
 */
GBytes *party_numbers(const struct batch *batch, const struct compared_launch *launch,
                      const struct argument_numbers *numbers, size_t party);
