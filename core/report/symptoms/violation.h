/* What `check` found in a run that need not fail: a kernel's mistake, or a misuse of the API. */
#pragma once

#include "core/base/shape.h"

enum violation_kind {
    VIOLATION_NONE,
    VIOLATION_BAD_ACCESS,
    VIOLATION_UNALIGNED_ACCESS,
    VIOLATION_ACCESS_MODE,
    VIOLATION_DATA_RACE,
    VIOLATION_DIVERGENCE,
    VIOLATION_UNINITIALIZED,
    VIOLATION_MISUSE, /* the calls show it, with nothing run */
};

/* What an uninitialized value decides. */
enum value_use {
    USE_NONE,
    USE_BRANCH,
    USE_ADDRESS,
    USE_RESULT,   /* it is stored in a buffer */
    USE_ARGUMENT, /* of a built-in function */
};

/* For a kernel's mistakes these are also the names of their rules. */
extern const char *const violation_kind_names[];

/* A work-item at a line. */
struct actor {
    int line; /* in the text that program_source() gives, or 0 */
    bool has_work_item;
    uint64_t x; /* its global id */
    uint64_t y;
    uint64_t z;
    bool writes;
};
DECLARE_SHAPE(actor)

/* The memory that an access was meant for, as a checker that follows pointers knows it. */
struct named_memory {
    char *name; /* of a variable, or NULL */
    bool is_measured;
    uint64_t size;   /* in bytes */
    bool is_dynamic; /* the launch gives that size */
};
DECLARE_SHAPE(named_memory)

/* The work-groups of a launch that the checker runs. All zero stands for all. */
struct launch_part {
    bool is_ends; /* the first and the last */

    /* Else a box of whole groups, by its first global id and its size in work-items. */
    uint64_t x;
    uint64_t y;
    uint64_t z;
    uint64_t width;
    uint64_t height;
    uint64_t depth;
    uint64_t buffer_limit; /* the box needs no more than this of the start of any buffer */
};
DECLARE_SHAPE(launch_part)

/* What is unknown, or does not apply, is 0. */
struct violation {
    enum violation_kind kind;
    char *rule; /* of a misuse: the rule of diagnosis that shows it */
    char *file; /* that the lines count in, where the program came compiled */
    struct actor actor;
    struct actor rival;  /* in a race */
    bool lacks_fence;    /* a barrier parts the two, but not for this kind of memory */
    bool is_whole_group; /* only the actor's work-group is known, which starts at that work-item */
    enum value_use use;

    char *space;        /* "global", "local", "private" or "constant" */
    uint32_t object;    /* the buffer */
    uint32_t variable;  /* the checker's number for one in local memory */
    int64_t offset;     /* from its start */
    uint64_t size;      /* of the access */
    bool is_sub_buffer; /* in the application, the buffer was a part of another */
    int64_t index;      /* in an array of fixed size, */
    uint64_t length;    /* which has this many elements */
    struct named_memory named;

    struct launch_part part; /* that shows it */
};
DECLARE_SHAPE(violation)

/* The name of its rule, as in "data-race". */
const char *violation_rule(const struct violation *violation);

/* Whether a guard page beside its buffer makes a processor fault on it. */
bool violation_meets_guard(const struct violation *violation);
