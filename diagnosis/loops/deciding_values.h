/* The variables that decide when a loop ends, from the syntax of a source without macros. */
#pragma once

#include "source/clang/unit.h"

enum {
    MOST_DECIDING_VALUES = 24,
    MOST_COMPONENTS = 16, /* of one */
};

/* A variable or a member of one, which can be read where the loop's body starts. */
struct deciding_value {
    char *text;                /* "i", "ray.t" */
    struct number_form number; /* of size 0 for a pointer */
    bool is_assigned;          /* within the loop */
};

struct deciding_values {
    struct deciding_value *items;
    size_t count;
    bool are_all;      /* nothing else that the loop's end depends on changes within it */
    bool has_volatile; /* its end depends on memory that another may change at any time */
};

bool node_is_loop(const struct unit *unit, const struct node *node);
const struct node *loop_body(const struct unit *unit, const struct node *loop);

/* Those that its conditions read come first. */
struct deciding_values deciding_values_of(const struct unit *unit, const struct node *loop);
void deciding_values_clear(struct deciding_values *values);
