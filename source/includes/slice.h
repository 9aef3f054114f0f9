/* Pieces of text or bytes, and the steps of reading them. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* Bytes that are owned elsewhere. */
struct slice {
    const char *bytes;
    size_t size;
};

static inline struct slice slice_of(const char *text)
{
    return (struct slice){text, strlen(text)};
}

static inline bool slice_equal(struct slice a, struct slice b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.bytes, b.bytes, a.size) == 0);
}

static inline bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool is_word_character(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

struct slice slice_trim(struct slice text);

/* These move `text` past what they take. */
struct slice slice_take(struct slice *text, size_t size);
struct slice slice_take_word(struct slice *text);
bool slice_take_prefix(struct slice *text, const char *prefix);
