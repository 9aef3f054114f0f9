/*
 * The engine: it runs the passes round after round, and judges their candidates on all threads at
 * once. Results count in the order of proposal, so the result is the same for any number of
 * threads.
 */
#pragma once

#include "minimizer/passes/pass.h"
#include "minimizer/search/job.h"

struct search {
    const struct minimizer_job *job;
    struct parser **parsers; /* one for each thread */
    enum check_level level;
    uint64_t candidates;
    uint64_t misses;      /* that the test has given since the last win */
    bool tests_are_quick; /* going by the last one */

    struct parsed_trace *best;
    GPtrArray *history; /* every trace that has been the best, the first one too */

    struct offers *offers;
    GHashTable *results; /* by trace_hash() */
};

MUST_CHECK struct error *search_new(const struct trace *start, const struct minimizer_job *job,
                                    struct search **search);
void search_free(struct search *search);
DEFINE_AUTO(search)

/* With the passes up to that stage, until none gets further. False where it was stopped first. */
bool search_run(struct search *search, enum pass_stage stage);

/* Takes over the trace, and makes it the best whatever its size. */
void search_adopt(struct search *search, struct trace *trace);

/* Lays the candidate out, and makes a copy the best, whatever its size, if it shows the bug. */
bool search_try(struct search *search, struct trace *candidate);

/* Goes back to before that step of the history, which will not be taken again. */
void search_undo(struct search *search, size_t step);

void search_report(const struct search *search, const char *step, bool is_milestone);
