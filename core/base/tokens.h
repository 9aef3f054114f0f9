/* Splits C-like source into tokens, without preprocessing. Any bytes are accepted. */
#pragma once

#include "core/base/list.h"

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
    int line;              /* from 1 */
    bool in_directive;     /* on a line that starts with # */
    bool starts_directive; /* it is that # */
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

/* Whether there is a token at `index`, and it is `text`. */
bool token_list_has(const struct token_list *tokens, size_t index, const char *text);

/* The index after the last token of the directive that starts at `start`. */
size_t token_list_directive_end(const struct token_list *tokens, size_t start);

/* The tokens from `first` up to `end`, as new text. */
char *token_list_join(const struct token_list *tokens, size_t first, size_t end,
                      const char *between);
