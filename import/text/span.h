/*
 * A stretch of pasted text, without its white space. Mail may break a line anywhere, or join all
 * lines, so readers match on the solid characters alone and ask about the gaps between them only
 * where nothing else shows the end of a field. A span owns nothing; the caller frees each string.
 */
#pragma once

#include "core/base/scope.h"

enum gap {
    GAP_NONE,
    GAP_CUT,   /* a line's end at the column where all long lines end: nothing was there */
    GAP_LINE,  /* any other line's end: a space may have been there */
    GAP_SPACE, /* blanks within a line */
    GAP_END,   /* of the whole text */
};

struct span {
    const char *text; /* with no NUL at its end */
    const char *gaps; /* the `enum gap` before each character, and after the last */
    size_t length;
};

enum {
    MATCH_GROUPS = 5
};

struct match {
    struct span before;
    struct span groups[MATCH_GROUPS]; /* the whole match first; empty for one that took no part */
    struct span after;
};

/* The compiled form of a string constant, which lasts as long as the program. */
GRegex *pattern_of(const char *pattern);

/* `pattern` is a string constant that names no white space. `match` may be NULL. */
bool span_find(struct span span, const char *pattern, struct match *match);

/* Positions past the end count as the end. */
struct span span_part(struct span span, size_t start, size_t end);
struct span span_from(struct span span, size_t start);
struct span span_last(struct span span, size_t length);

/* The character at `index`, or NUL past the end. */
char span_at(struct span span, size_t index);
bool span_starts(struct span span, const char *start);
bool span_has_gap(struct span span, enum gap gap);

/* The position after the bracket that closes the one at `open`, or the span's length. */
size_t span_skip_brackets(struct span span, size_t open);

/* The position after the string or character literal at `index`; `index` where there is none. */
size_t span_skip_literal(struct span span, size_t index);

/* The position of the first `word` that stands alone, outside brackets; or the span's length. */
size_t span_find_word(struct span span, const char *word);

/* The word that the span ends with. */
struct span span_last_word(struct span span);

/* These consume what they read from the start of `rest`, if it is there. */
bool span_take(struct span *rest, const char *start);
struct span span_take_line(struct span *rest);
bool span_take_number(struct span *rest, int *number);
bool span_take_address(struct span *rest, uint64_t *address);

uint64_t span_hex(struct span digits);
int span_decimal(struct span digits);

/* As text, or NULL for an empty span: with no gaps; as prose; as a path; as a C or C++ name. */
char *span_solid(struct span span);
char *span_prose(struct span span);
char *span_path(struct span span);
char *span_name(struct span span);

/* All of it, however long, with its blanks, and with `line_end` where a line ended. */
char *span_text(struct span span, const char *line_end);
