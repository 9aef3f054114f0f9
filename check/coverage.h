/* How much of a run was checked, and what was not. */
#pragma once

#include "core/base/list.h"

struct gap {
    char *kernel; /* or NULL, for the run as a whole */
    char *what;   /* "races, as its buffers are too large for the checker" */
};

struct coverage {
    uint64_t launches;
    uint64_t guarded;  /* of those, ran between guard pages */
    uint64_t distinct; /* in kernel, range, sizes of memory or values of arguments */
    uint64_t sampled;  /* of those, ran on the checker, in part at least */
    uint64_t items;    /* of the sampled launches */
    uint64_t items_checked;
    char *device; /* the label of the driver that had the guard pages, or NULL */
    char *checker;
    char *whole_checker;   /* in place of those two, one that runs whole launches, */
    const char *item_word; /* and its API's word for a work-item */
    struct string_list kernels;
    LIST_OF(struct gap) gaps;
    bool is_cut_short; /* some of the run was seen by neither, or no kernel by the checker */
};

void coverage_clear(struct coverage *coverage);

/* Adds it unless it is there. */
void coverage_add_gap(struct coverage *coverage, const char *kernel, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Whole sentences: what was covered, and then one for each kind of gap. */
struct string_list coverage_sentences(const struct coverage *coverage);
