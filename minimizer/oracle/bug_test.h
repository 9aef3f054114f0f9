/* What the minimizer is handed: the judge of whether a trace still shows the bug. */
#pragma once

#include "core/trace/trace.h"

struct source_target;

/* From the cheapest to the surest. */
enum check_level {
    LEVEL_STAND_IN, /* on a quicker device that shows the same fault */
    LEVEL_WARM,     /* on the real device, in a worker that has replayed before */
    LEVEL_FRESH,    /* in a fresh process, with every check there is */
};

enum candidate_result {
    CANDIDATE_SHOWN,
    CANDIDATE_INVALID, /* turned away by a cheap check */
    CANDIDATE_GONE,    /* the real device ran it without the bug */
};

/* What is known of the fault. Passes take it as advice; zero stands for unknown. */
struct clues {
    uint64_t call_number;
    bool has_work_item;
    uint64_t work_item[3];
    uint32_t misread_buffer;
};

struct bug_test {
    void *context;
    enum check_level level; /* the cheapest that it can judge by, which `study` may change */
    struct clues clues;
    struct source_target *target; /* the device that its sources are read for */

    /* Called from all threads of the pool at once, each with its index. */
    enum candidate_result (*judge)(void *context, const struct trace *trace, enum check_level level,
                                   int thread_index);

    /*
     * These two are called from thread 0 with the pool idle, and may be NULL. `study` sees the last
     * trace that still computes what the original did. `confirm` has the last word on a result.
     */
    void (*study)(void *context, const struct trace *trace);
    bool (*confirm)(void *context, const struct trace *trace);
};
