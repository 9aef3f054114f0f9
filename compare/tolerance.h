/* Which of an argument's numbers are further apart than rounding alone usually puts them. */
#pragma once

#include "compare/latitude.h"
#include "compare/numbers.h"
#include "compare/request.h"

struct rounding {
    struct kernel_latitude latitude;
    uint64_t work_items;
    uint64_t launches; /* whose rounding has piled up: 1 from equal inputs */
};

/*
 * Gives each column its tolerance. `results` are the argument's part. False where the user has
 * asked for less than the specification allows, so that nothing beyond is to count as rounding.
 */
bool tolerances_set(struct argument_numbers *numbers, const struct compare_request *request,
                    const struct rounding *rounding, GBytes *results);

struct index_list {
    uint64_t *items;
    size_t count;
};

void index_list_clear(struct index_list *indices);

/* The numbers that do not agree, in order. */
struct index_list numbers_beyond_tolerance(const struct argument_numbers *numbers, GBytes *first,
                                           GBytes *second);

/* For memory whose type does not say that it holds floats: whether all that differs looks so. */
bool agree_as_floats(const struct compare_request *request, const struct rounding *rounding,
                     GBytes *first, GBytes *second);
