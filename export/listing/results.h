/* What a program needs to hold a mismatch's read to the results that are expected. */
#pragma once

#include "export/listing/listing.h"
#include "source/text/expectation.h"

/* An exported program prints this after a count where its results are wrong, and exits with 1. */
#define WRONG_RESULTS_WORDS " numbers differ"

enum {
    MOST_PRINTED_RESULTS = 8
};

struct results_check {
    struct expectation expectation;
    const struct variable *got;
    struct elements expected; /* in a type whose literals give their bits */
    const char *name;         /* of the argument, safe in any string */
    const char *member;       /* likewise; may be empty */
};

/* Has the language write the check, if the call is that read. */
void results_check_after(struct listing *listing, const struct call *call);

/* Digits that give the number back, in C and in Python. */
const char *results_bound(struct listing *listing, double bound);
