/* The memory that an argument stands for, as a row of typed numbers. Padding is none of them. */
#pragma once

#include "source/text/expectation.h"
#include "source/text/reader.h"

/* One of the numbers that each element has. */
struct column {
    struct number_type type;
    uint64_t offset; /* in the element */
    struct tolerance tolerance;
};

struct argument_numbers {
    size_t index;
    const struct value *value;
    const struct source_parameter *parameter; /* or NULL */

    uint32_t whole;  /* the allocation */
    uint64_t offset; /* in that */
    uint64_t size;

    uint64_t stride; /* from one element to the next */
    LIST_OF(struct column) columns;
    bool is_image;
    bool is_normalized; /* integers that floats were rounded to */
    bool is_untyped;    /* bytes or words, which may hold anything */
};

struct argument_list {
    struct argument_numbers *items;
    size_t count;
    struct field_list fields; /* which the items point into, where the API has any */
};

/* Each stretch of device memory that is bound, once, by a parameter that can write it if any. */
struct argument_list arguments_as_numbers(const struct model *model, struct source_reader *reader,
                                          const struct launch *launch);
void argument_list_clear(struct argument_list *arguments);

/* Numbers are counted through all columns of one element, then of the next. */
uint64_t numbers_count(const struct argument_numbers *numbers);

static inline const struct column *column_of(const struct argument_numbers *numbers, uint64_t n)
{
    return &numbers->columns.items[n % numbers->columns.count];
}

/* From the argument's start. */
static inline uint64_t offset_of(const struct argument_numbers *numbers, uint64_t n)
{
    return n / numbers->columns.count * numbers->stride + column_of(numbers, n)->offset;
}

/* ".pos.x", or NULL where an element is one number. The caller frees it. */
char *member_name(const struct argument_numbers *numbers, uint64_t n);

/* The argument's part of the allocation's contents, which may be NULL; NULL if it has none. */
GBytes *numbers_in(const struct argument_numbers *numbers, GBytes *whole);

/* A copy of that part with each column in order. */
GBytes *numbers_sorted(const struct argument_numbers *numbers, GBytes *part);
