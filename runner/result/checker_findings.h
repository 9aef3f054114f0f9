/* What the checker says about a replay, as structs. Unknown strings are NULL. */
#pragma once

#include "core/base/shape.h"

enum checker_finding_kind {
    FINDING_OTHER,
    FINDING_INVALID_READ,
    FINDING_INVALID_WRITE,
    FINDING_UNALIGNED,
    FINDING_ARRAY_INDEX,   /* past the end of an array of fixed size */
    FINDING_ACCESS_MODE,   /* it wrote a read-only buffer, a mapped one, or the like */
    FINDING_UNINITIALIZED, /* only with `checks_uninitialized` */
    FINDING_DATA_RACE,     /* only with `checks_races` */
    FINDING_DIVERGENCE,    /* at a barrier or an asynchronous copy */
    FINDING_API,           /* a call broke a rule */
    FINDING_FATAL,         /* the checker itself gave up */
};

struct checker_finding {
    enum checker_finding_kind kind;
    char *text; /* its first line */
    char *kernel;
    int line;          /* in the text that program_source() gives, or 0 */
    char *place;       /* that line as the user knows it: "line 9 of tone.cl" */
    char *source_line; /* that line's text */
    bool has_work_item;
    uint64_t work_item[3]; /* the global id */
    uint64_t group[3];
    uint64_t call_number; /* of the launch, where the replay finished after each; else 0 */

    char *space;      /* of an access: "global", "local", "private" or "constant" */
    uint64_t size;    /* of the access, in bytes */
    uint64_t address; /* as the checker numbers memory */
    uint32_t object;  /* the buffer that the address lies in or nearest to, or 0 */
    int64_t offset;   /* from that buffer's start; negative before it */
};

struct checker_finding_list {
    struct checker_finding *items;
    size_t count;
};

void checker_finding_list_clear(struct checker_finding_list *findings);
