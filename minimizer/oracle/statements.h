/* Finds the parts of OpenCL C's statements among its tokens. Any tokens are accepted. */
#pragma once

#include "core/base/tokens.h"

/* The tokens from `begin` up to `end`. */
struct token_run {
    size_t begin;
    size_t end;
};

enum statement_kind {
    STATEMENT_SIMPLE,
    STATEMENT_BLOCK,
    STATEMENT_BRANCH, /* `if` or `switch` */
    STATEMENT_LOOP,
};

/* Parts that it lacks are empty. */
struct statement {
    enum statement_kind kind;
    struct token_run whole;
    struct token_run control; /* a condition, with the step of a `for` */
    struct token_run body;
    struct token_run otherwise;
};

/* The source's tokens outside directives. */
struct token_list tokenize_code(const char *source);

/* The statement that starts at `begin`, which must be a token's index. It is never empty. */
struct statement statement_at(const struct token_list *tokens, size_t begin);
