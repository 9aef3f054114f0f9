/*
 * Judges whether a smaller trace still gives other results on the device than on one that was
 * right about the original, and is as well defined as that. Candidates end in a wait: what they
 * are to give is only known once that other device has run them.
 */
#pragma once

#include "minimizer/oracle/bug_test.h"
#include "minimizer/oracle/testbed.h"

struct same_mismatch;

/*
 * Makes `test` this judge's, but for its clues and its target. Each confirmation fills in the last
 * two. All must outlive it.
 */
struct same_mismatch *same_mismatch_new(const struct testbed *testbed, const struct report *report,
                                        int trials, struct bug_test *test,
                                        struct replay *confirmation, struct fault *confirmed);
void same_mismatch_free(struct same_mismatch *judge);

/* Takes the trace for the original. False where it does not show the difference. */
bool same_mismatch_start_from(struct same_mismatch *judge, const struct trace *trace);
