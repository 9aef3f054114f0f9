/* PTX's tokens, one at a time. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum ptx_token_kind {
    TOKEN_OF_END,
    TOKEN_OF_WORD, /* a name, a directive, or an instruction with all its dots */
    TOKEN_OF_NUMBER,
    TOKEN_OF_STRING, /* without its quotes */
    TOKEN_OF_SIGN,
};

struct ptx_lexer {
    const char *rest;
    GStringChunk *names;
    int line;
    enum ptx_token_kind kind;
    const char *text; /* of the current token, which `names` owns */
};

void lexer_advance(struct ptx_lexer *lexer);

static inline bool lexer_is_at(const struct ptx_lexer *lexer, const char *text)
{
    return lexer->kind != TOKEN_OF_STRING && strcmp(lexer->text, text) == 0;
}

/* Steps over the token if it is this one. */
bool lexer_takes(struct ptx_lexer *lexer, const char *text);
