/* What the checker, Oclgrind, says about a play, as structs. Unknown strings are NULL. */
#pragma once

#include "core/shape.h"

enum complaint_kind {
    COMPLAINT_OTHER,
    COMPLAINT_INVALID_READ,
    COMPLAINT_INVALID_WRITE,
    COMPLAINT_UNALIGNED,
    COMPLAINT_ARRAY_INDEX,   /* past the end of an array of fixed size */
    COMPLAINT_ACCESS_MODE,   /* it wrote a read-only buffer, a mapped one, or the like */
    COMPLAINT_UNINITIALIZED, /* only with OCLGRIND_UNINITIALIZED=1 */
    COMPLAINT_DATA_RACE,     /* only with OCLGRIND_DATA_RACES=1 */
    COMPLAINT_DIVERGENCE,    /* at a barrier or an asynchronous copy */
    COMPLAINT_API,           /* only with OCLGRIND_CHECK_API=1 */
    COMPLAINT_FATAL,         /* the checker itself gave up */
};

struct complaint {
    enum complaint_kind kind;
    char *text; /* its first line */
    char *kernel;
    int line;          /* in the text that program_source() gives, or 0 */
    char *place;       /* that line as the user knows it: "line 9 of tone.cl" */
    char *source_line; /* that line's text */
    bool has_work_item;
    uint64_t work_item[3]; /* the global id */
    uint64_t group[3];
    uint64_t call_number; /* of the launch, where the play finished after each; else 0 */

    char *space;      /* of an access: "global", "local", "private" or "constant" */
    uint64_t size;    /* of the access, in bytes */
    uint64_t address; /* as the checker numbers memory */
    uint32_t object;  /* the buffer that the address lies in or nearest to, or 0 */
    int64_t offset;   /* from that buffer's start; negative before it */
};

struct complaint_list {
    struct complaint *items;
    size_t count;
};

/* Leaves `place`, `object` and `offset` unset. */
struct complaint_list complaints_parse(const char *output);
void complaint_list_clear(struct complaint_list *complaints);
