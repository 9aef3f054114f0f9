/* A bad access as the checker sees it, and what makes another one the same. */
#pragma once

#include "runner/replay_once.h"

enum {
    NEAR_BUFFER = 4096 /* bytes */
};

struct flagged_access {
    enum checker_finding_kind kind;
    char *kernel;
    char *space;
    uint32_t buffer; /* or 0, for private and local memory */
    uint64_t buffer_size;
    bool is_before;    /* the buffer, rather than past it */
    uint64_t distance; /* in bytes, from the nearer end */

    bool has_work_item;
    uint64_t work_item[3];
    bool only_reads; /* so that a compiler may drop it */
    bool runs_on;    /* the checker came to the end of the trace */
};

void flagged_access_clear(struct flagged_access *access);

/* From the nearer end of a buffer of that size; 0 inside it. */
uint64_t distance_outside(int64_t offset, uint64_t size);

/* False where the checker's first finding, if any, is about something else. */
bool flagged_access_find(const struct trace *trace, const struct replay_result *checked,
                         struct flagged_access *access);

/* Whether it is so close to its buffer that it takes a guard page to make it fault. */
bool flagged_access_is_near(const struct flagged_access *access);

/* Whether the checker still sees it: in that kernel, buffer and direction, and about as far out. */
bool flagged_access_recurs(const struct flagged_access *original, const struct trace *trace,
                           const struct replay_result *checked);
