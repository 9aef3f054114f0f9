/* A launch's arguments as a program gives them, in any language. */
#pragma once

#include "export/listing/listing.h"

enum argument_form {
    ARGUMENT_ADDRESS, /* in the device's memory */
    ARGUMENT_NUMBER,
    ARGUMENT_WORDS, /* a struct, whose words may be addresses */
};

struct planned_argument {
    enum argument_form form;
    const char *name; /* for a variable; it lasts as the listing's strings do */
    const struct value *value;
    struct elements elements; /* of any but an address */
    size_t size;
    size_t alignment; /* a guess, for a struct with neither source nor PTX */
};

struct planned_argument argument_plan(struct listing *listing, const struct call *launch,
                                      size_t index);

/* The VALUE_POINTER that a word of a struct is, or else a VALUE_NULL. */
struct value argument_address(const struct listing *listing,
                              const struct planned_argument *argument, size_t word);
