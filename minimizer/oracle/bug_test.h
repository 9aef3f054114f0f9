/* What the minimizer is handed: the judge of whether a trace still shows the bug. */
#pragma once

#include "core/report/findings.h"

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
    bool is_bad_access;
    bool is_hang;      /* of a kernel */
    bool is_assertion; /* or a trap, by which a kernel stops itself */
    uint32_t misread_buffer;
    struct byte_range element; /* that the bad value comes from */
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
     * These are called from thread 0 with the pool idle, and may be NULL. `study` sees the last
     * trace that still comes to the fault as the original did. `confirm` has the last word on a
     * result. `find_line` gives that of the bad access or the stuck loop, or 0.
     */
    int (*find_line)(void *context, const struct trace *trace);
    void (*study)(void *context, const struct trace *trace);
    bool (*confirm)(void *context, const struct trace *trace);

    /* Or NULL. Gives the trace that was last confirmed what it needs to show the bug by itself. */
    struct trace *(*complete)(void *context, const struct trace *trace);
};
