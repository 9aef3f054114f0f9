/* What the checker says about a replay, as structs. Unknown strings are NULL. */
#pragma once

#include "core/report/symptoms/fault.h"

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
    FINDING_ASSERTION,     /* a kernel's own has failed */
    FINDING_API,           /* a call broke a rule */
    FINDING_FATAL,         /* the checker itself gave up */
};

struct checker_finding {
    enum checker_finding_kind kind;
    char *text;    /* its first line */
    char *details; /* further lines, for the API's own rules */
    bool ends_launch;
    bool is_in_mapped_page; /* so that no device faults on the access */
    char *kernel;
    int line;          /* in the text that program_source() gives, or 0 */
    char *file;        /* or else in this file, of a program that came compiled */
    char *place;       /* that line as the user knows it: "line 9 of tone.cl" */
    char *source_line; /* that line's text */
    bool has_work_item;
    uint64_t work_item[3]; /* the global id */
    uint64_t group[3];
    uint64_t call_number; /* of the launch, where the replay finished after each; else 0 */

    char *space;       /* of an access: "global", "local", "private" or "constant" */
    uint64_t size;     /* of the access, in bytes */
    uint64_t address;  /* as the checker numbers memory */
    uint64_t origin;   /* the start of the allocation that the pointer came from, or 0 */
    uint32_t object;   /* the buffer that the address lies in or nearest to, or 0 */
    int64_t offset;    /* from that buffer's start; negative before it */
    uint32_t variable; /* tells those of local memory apart, or is 0 */
    bool writes;
    struct named_memory named; /* where that is measured, `offset` counts from its start */

    int64_t index;       /* past the end of an array, */
    uint64_t length;     /* which has this many elements */
    enum value_use use;  /* of an uninitialized value */
    struct actor rival;  /* in a race; see checker_unfold_id() for the ids of both sides */
    bool lacks_fence;    /* see struct violation */
    bool is_false_alarm; /* the checker is known to say this of sound programs */
};

struct checker_finding_list {
    struct checker_finding *items;
    size_t count;
    bool was_watched; /* the replay ran on the checker */
    bool is_cut_off;  /* it had more to say than it would print */
};

void checker_finding_list_clear(struct checker_finding_list *findings);

/* False for one that shows no mistake of a kernel's. The fault borrows the finding's strings. */
bool checker_finding_to_fault(const struct checker_finding *finding, struct fault *fault);

bool is_invalid_access(const struct checker_finding *finding);

/* Whether the checker gave up on a kernel. */
bool checker_gave_up(const struct checker_finding_list *findings);

/* In a race, the checker counts work-items as if the range had no offset, and wraps around. */
void checker_unfold_id(struct actor *actor, const uint64_t *offset, const uint64_t *global);
