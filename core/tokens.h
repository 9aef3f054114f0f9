/* Splits OpenCL C into tokens, without preprocessing. Any bytes are accepted. */
#pragma once

#include "core/list.h"

enum token_kind {
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_LITERAL,
    TOKEN_PUNCTUATION
};

struct token {
    enum token_kind kind;
    const char *text; /* into the source, which must outlive the token */
    size_t length;
    int line;          /* from 1 */
    bool in_directive; /* on a line that starts with # */
};

struct token_list {
    struct token *items;
    size_t count;
};

/* Comments and blanks give no tokens. */
struct token_list tokenize(const char *source);
void token_list_clear(struct token_list *tokens);

size_t count_tokens(const char *source);
bool token_is(const struct token *token, const char *text);

/* The index of the bracket that closes the one at `open`, or the count where none does. */
size_t token_list_match(const struct token_list *tokens, size_t open);
