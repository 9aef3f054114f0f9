/* Bytes seen as numbers of one type, and those numbers as runs that few statements can set. */
#pragma once

#include "core/base/list.h"
#include "source/text/number_type.h"

struct elements {
    struct number_type type; /* a scalar */
    const unsigned char *data;
    size_t count;
};

/* `count` elements from `start` on are `first`, `first + stride` and so on. */
struct run {
    size_t start;
    size_t count;
    int64_t first; /* set only with a stride; else the run repeats the element at `start` */
    int64_t stride;
};

struct runs {
    struct run *items;
    size_t count;
};

struct number_type unsigned_type(size_t size);

/* The scalar of `wanted` if it suits these bytes, else the nearest unsigned type that does. */
struct number_type type_suiting(struct number_type wanted, GBytes *bytes);

/* Where no declaration tells: floats or doubles if all are of everyday size, else integers. */
struct number_type type_guessed(GBytes *bytes);

bool bytes_are_zeros(GBytes *bytes);

/* The type must suit the bytes, which may be NULL and must outlive the result. */
struct elements elements_of(struct number_type type, GBytes *bytes);
uint64_t element_bits(const struct elements *elements, size_t index);
bool element_is_zero(const struct elements *elements, size_t index);

/* How a language writes floats. */
struct float_words {
    const char *single_suffix;
    const char *infinity;
    const char *nan;
};

/* A literal that gives the element back. The caller frees it. */
char *element_text(const struct elements *elements, size_t index, const struct float_words *words);

/* Covers all that is not zero, or gives up once there are more than `most` runs. */
struct runs elements_runs(const struct elements *elements, size_t most);
void runs_clear(struct runs *runs);
