/* Bytes as values of a kernel's types: numbers, vectors, and structs by their fields. */
#pragma once

#include "source/text/facts.h"

enum {
    LONGEST_SCALAR_NAME = 80
};

/* One number in an array of values. */
struct scalar {
    struct number_type type;        /* of width 1 */
    uint64_t offset;                /* where it starts, in bytes */
    uint64_t element;               /* the index of the value that holds it */
    char name[LONGEST_SCALAR_NAME]; /* within that value: ".pos.x", ".weights[2]", or "" */
};

/* The one that has the byte at `offset`. False for padding, and where the type is not known. */
bool type_scalar_at(const struct source_type *type, uint64_t offset, struct scalar *scalar);

/* Whether it is, or points to, a number or a struct of numbers. */
bool type_has_values(const struct source_type *type);

/* A scalar as it would be written: "12", "1.0f", "-inf". The caller frees it. */
char *number_literal(const struct number_type *type, const void *data);

/* "12", "(1.5f, 0.0f)", "{mass = 2.0f, cell = 7}", from all of its bytes. The caller frees it. */
char *value_in_type(const struct source_type *type, const void *data);
