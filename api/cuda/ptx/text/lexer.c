#include "api/cuda/ptx/text/lexer.h"

static void skip_blanks(struct ptx_lexer *lexer)
{
    for (const char *at = lexer->rest;; lexer->rest = at) {
        if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            for (at += 2; *at && !(at[0] == '*' && at[1] == '/'); at++)
                lexer->line += *at == '\n';
            at += *at ? 2 : 0;
        } else if (g_ascii_isspace(*at)) {
            lexer->line += *at++ == '\n';
        } else {
            return;
        }
    }
}

static bool is_in_word(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '$';
}

/* A directive ends at the next dot, as ".reg.b32" is two. */
static size_t word_length(const char *start)
{
    const char *at = start + 1;
    while (is_in_word(*at) || (*at == '.' && *start != '.') || (at[0] == ':' && at[1] == ':'))
        at += *at == ':' ? 2 : 1;
    return at - start;
}

static size_t number_length(const char *start)
{
    bool is_decimal = start[0] != '0' || !g_ascii_isalpha(start[1]);
    const char *at = start;
    while (g_ascii_isalnum(*at) || *at == '.' ||
           (is_decimal && (*at == '-' || *at == '+') && g_ascii_tolower(at[-1]) == 'e'))
        at++;
    return at - start;
}

void lexer_advance(struct ptx_lexer *lexer)
{
    skip_blanks(lexer);
    const char *start = lexer->rest;
    size_t length = *start != '\0';
    lexer->kind = *start ? TOKEN_OF_SIGN : TOKEN_OF_END;

    if (*start == '"') {
        lexer->kind = TOKEN_OF_STRING;
        length = strcspn(++start, "\"\n");
    } else if (g_ascii_isdigit(*start)) {
        lexer->kind = TOKEN_OF_NUMBER;
        length = number_length(start);
    } else if (is_in_word(*start) || *start == '%' || *start == '.') {
        lexer->kind = TOKEN_OF_WORD;
        length = word_length(start);
    }

    g_autofree char *text = g_strndup(start, length);
    lexer->text = g_string_chunk_insert_const(lexer->names, text);
    lexer->rest = start + length + (lexer->kind == TOKEN_OF_STRING && start[length] == '"');
}

bool lexer_takes(struct ptx_lexer *lexer, const char *text)
{
    bool is_it = lexer_is_at(lexer, text);
    if (is_it)
        lexer_advance(lexer);
    return is_it;
}
