/* The built-in scalar and vector types of kernels. */
#pragma once

#include "core/base/scope.h"

struct number_type {
    const char *name; /* of one element: "uint", "float" */
    size_t size;      /* of one element */
    int width;        /* 1 for a scalar; a vector of 3 takes the room of 4 */
    bool is_float;
    bool is_signed;
};

/* By one word, such as "uint" or "float4", which may be NULL. */
bool number_type_named(const char *word, struct number_type *found);

/* In bytes. */
size_t number_type_room(const struct number_type *type);

/* Of one element; that of a 64-bit integer may be rounded. */
double number_value(const struct number_type *type, const void *element);

/* One element in the shortest digits that give it back. The caller frees it. */
char *number_text(const struct number_type *type, const void *element);
