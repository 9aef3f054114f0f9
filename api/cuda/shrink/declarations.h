/* The declarations of CUDA C++ outside functions and classes, as tokens show them. */
#pragma once

#include "core/base/tokens.h"

struct declaration {
    size_t begin;
    size_t end;
    size_t head;  /* after `extern "C"` and `template <...>` */
    size_t angle; /* the `<` of that, or 0 */
    size_t name;  /* of a function, which its parameters follow; 0 for all else */
    bool has_body;
};

struct declarations {
    const char *text;
    struct token_list tokens;
    LIST_OF(struct declaration) all; /* in namespaces and `extern "C" {` too */
};

/* The text must outlive them. */
struct declarations declarations_read(const char *text);
void declarations_clear(struct declarations *declarations);

/* Whether the word stands in a run of tokens. */
bool declarations_have(const struct declarations *declarations, size_t begin, size_t end,
                       const char *word);

/* The text with runs of its tokens replaced, which are given in order. */
struct rewriting {
    const struct declarations *from;
    GString *text;
    const char *copied;
};

struct rewriting rewriting_begin(const struct declarations *declarations);
void rewriting_replace(struct rewriting *rewriting, size_t begin, size_t end, const char *text);
char *rewriting_end(struct rewriting *rewriting); /* the caller frees it */
