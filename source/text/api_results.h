/* What comparing a kernel's results asks of an API. api/results.c lists each API's. */
#pragma once

#include "core/base/tokens.h"
#include "core/model/model.h"
#include "source/text/number_type.h"

/* What the specification leaves open about a built-in function. All zero is an exact one. */
struct latitude {
    double ulps;             /* of error in its result */
    double absolute;         /* further error, however small the result */
    bool is_atomic;          /* what it returns depends on the order of work-items */
    bool leaves_order;       /* and so does what it leaves in memory */
    bool is_device_specific; /* each device has its own answer */
};

/* How exact a program asks its arithmetic to be. */
struct precision {
    bool is_relaxed;
    bool interpolates; /* it may read images between their pixels */
};

struct pixel_type {
    struct number_type number; /* with a width for its channels */
    bool is_normalized;        /* an integer that a float was rounded to */
};

/* Starts each line that the macros of `arithmetic_checks` print; a line's number and a sign follow.
 */
#define UNDEFINED_MARK "crashtool-undefined"

struct api_results {
    /* ---- Accuracy */

    struct latitude (*latitude_of)(const char *function, struct precision precision);
    struct precision (*precision_of)(const char *source, const char *options);
    const char *const *relaxing_options; /* that let a compiler change results, up to a NULL */

    /* ---- Source that is as valid as the one given, with its lines kept. The caller frees it. */

    /* Rounds each operation as exactly as it can, the more so with `exact_option`. */
    char *(*with_exact_rounding)(const char *source);
    const char *exact_option;
    /* Each built-in function errs by all that it may, upwards for a `sign` of 1. */
    char *(*with_largest_errors)(const char *source, struct precision precision, int sign);

    /* ---- Preludes for trace_add_prelude() */

    const char *reversed_order;   /* the last work-item does the work of the first, and so on */
    const char *allowed_aliasing; /* pointers may overlap, whatever they promise */
    /*
     * Defines crashtool_check(LINE, SIGN, A, B), which prints where an operation on integers has no
     * defined result, and crashtool_apply(LINE, SIGN, OPERATOR, A, B), which also gives the result.
     * SIGN is the operator as a character. NULL where all devices do the same in those cases.
     */
    const char *arithmetic_checks;

    /* NAME=VALUE under which the checker takes writes of one value to one place for a race too. */
    const char *equal_writes_setting;

    /* ---- Memory and calls */

    /* Whether kernels can keep values from one launch to the next outside their arguments. */
    bool (*has_own_variables)(const struct token_list *source);
    /* False for a format that packs channels into bits. */
    bool (*pixel_type)(const struct call *image_maker, struct pixel_type *type);
    /* Lets the host read and write the memory that the call makes. */
    void (*allow_reading)(struct call *maker);
    /* A call that does the same on devices of every version; NULL where it needs or has none. */
    struct call *(*oldest_form)(const struct call *call);
    /* A blocking read of a buffer, an image or shared memory from `from` to its end, into `to`. */
    struct call *(*read_memory)(const struct model *model, const struct value *queue,
                                const struct value *from, struct value to);
};

extern const struct api_results *const api_results[API_ID_COUNT];
