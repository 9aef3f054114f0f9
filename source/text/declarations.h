/* What OpenCL C declares, as far as its tokens show it without a compiler. */
#pragma once

#include "core/base/list.h"
#include "source/text/number_type.h"

struct kernel_parameter {
    char *name;
    char *type;
};

struct kernel_declaration {
    /* Empty where macros or conditionals hide them. */
    LIST_OF(struct kernel_parameter) parameters;
    int line;
    char *digest; /* of its tokens, so that layout and comments do not count */
};

/* Finds the definition of the function `name`. */
bool kernel_declaration_find(const char *source, const char *name,
                             struct kernel_declaration *declaration);
void kernel_declaration_clear(struct kernel_declaration *declaration);

/*
 * The number type that `type` is or points to, through qualifiers, plain typedefs and macros of
 * `source`, and -D in `options`. Both may be NULL.
 */
bool number_type_find(const char *type, const char *source, const char *options,
                      struct number_type *found);
