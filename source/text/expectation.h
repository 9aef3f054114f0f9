/* The results that a mismatch's trace expects, and whether a run gave them. */
#pragma once

#include "core/model/model.h"
#include "core/report/symptoms/fault.h"
#include "source/text/number_type.h"

struct tolerance {
    double relative; /* of the larger of two floats; integers have none */
    double absolute;
};

/* How far apart two numbers are: 0 for two NaNs, and infinite between a NaN and a number. */
double numbers_gap(const struct number_type *type, const void *first, const void *second);

bool numbers_agree(const struct number_type *type, const void *first, const void *second,
                   struct tolerance tolerance);

/* In place, with NaNs last. */
void numbers_sort(const struct number_type *type, void *numbers, size_t count);

/* A match_rule that is known to fit its trace. */
struct expectation {
    const struct call *read;
    struct number_type type;
    uint64_t first;
    uint64_t step;
    uint64_t count; /* at least 1 */
    uint64_t per_element;
    struct tolerance tolerance;
    bool is_unordered;
    GBytes *bytes; /* expected, up to the last number that counts */
};

/* False where the fault is no mismatch, or the trace has lost what it expects. */
bool expectation_of(const struct trace *trace, const struct fault *fault,
                    struct expectation *expectation);
void expectation_clear(struct expectation *expectation);

/*
 * `got` is as long as what is expected. Where it is wrong, fills `element`, `expected`, `got` and
 * `differing` of `found`, and gives true.
 */
bool expectation_is_missed(const struct expectation *expectation, const void *got,
                           struct mismatch *found);

/*
 * Ends a trace of one launch with a read of its argument `from`, which is to give `results`. The
 * read takes the place of any calls after the launch.
 */
void trace_add_expectation(struct trace *trace, uint64_t launch, const struct value *from,
                           GBytes *results);

/* For a trace that has such a read: `results` are as long as it. */
void trace_change_expectation(struct trace *trace, GBytes *results);
