/*
 * A launch whose results differ between devices. Its trace ends in a read of the argument, whose
 * `bytes` are the results to expect. Unknown and withheld strings are NULL.
 */
#pragma once

#include "core/base/shape.h"

struct device_value {
    char *device; /* its name in `crashtool devices`, or APPLICATION_NAME */
    char *driver; /* driver_label() */
    char *value;
    bool is_expected;
};
DECLARE_SHAPE(device_value)

/* In the place of a device: what the recorded run itself read back. */
#define APPLICATION_NAME "application"

/* Which numbers of the read are held to those expected, and how closely. */
struct match_rule {
    char *type;           /* of each, "float" */
    uint64_t first;       /* these four count numbers of that type */
    uint64_t step;        /* from one to the next */
    uint64_t count;       /* 0 for all up to the end */
    uint64_t per_element; /* of the argument */
    double relative;      /* of the larger of two floats, which adds to `absolute` */
    double absolute;
    bool is_unordered;
};
DECLARE_SHAPE(match_rule)

struct mismatch {
    uint64_t argument;
    char *argument_name;
    uint64_t element; /* the first that differs */
    char *member;     /* of that: ".pos.x" */
    char *expected;
    char *got;
    uint64_t differing; /* numbers in the argument */
    LIST_OF(struct device_value) values;
    struct match_rule rule;
};
DECLARE_SHAPE(mismatch)

/* "out[3].x", or "element 3 of argument 1". The caller frees it. */
char *mismatch_place(const struct mismatch *mismatch);

/* "out[3] is 12 where 64 is expected". The caller frees it. */
char *mismatch_text(const struct mismatch *mismatch);

/* Takes out all that comes from the contents of memory. */
void mismatch_drop_data(struct mismatch *mismatch);
