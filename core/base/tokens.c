#include "core/base/tokens.h"

/* Longest first. */
static const char *const long_operators[] = {
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
    "&&",  "||",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##", "::",
};

static bool is_word_character(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '$' ||
           (unsigned char)character >= 0x80;
}

/* Of a backslash that joins two lines. */
static size_t splice_length(const char *text)
{
    if (text[0] != '\\')
        return 0;
    if (text[1] == '\n')
        return 2;
    return text[1] == '\r' && text[2] == '\n' ? 3 : 0;
}

/* Of the blank, splice or comment at `text`; 0 at a token. */
static size_t gap_length(const char *text)
{
    if (g_ascii_isspace(*text) || *text == '\v')
        return 1;

    if (text[0] == '/' && text[1] == '*') {
        const char *end = strstr(text + 2, "*/");
        return end ? (size_t)(end + 2 - text) : strlen(text);
    }

    if (text[0] == '/' && text[1] == '/') {
        size_t length = 2;
        while (text[length] && text[length] != '\n')
            length += MAX(splice_length(text + length), 1);
        return length;
    }
    return splice_length(text);
}

static size_t word_length(const char *text)
{
    size_t length = 1;
    while (is_word_character(text[length]))
        length++;
    return length;
}

static size_t number_length(const char *text)
{
    size_t length = 1;
    for (;; length++) {
        char next = text[length];
        bool is_exponent_sign = (next == '+' || next == '-') && strchr("eEpP", text[length - 1]);
        if (!is_word_character(next) && next != '.' && !is_exponent_sign)
            return length;
    }
}

/* One that is not closed ends with its line. */
static size_t literal_length(const char *text)
{
    size_t length = 1;
    while (text[length] && text[length] != '\n' && text[length] != text[0])
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] == text[0]);
}

static size_t punctuation_length(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(long_operators); i++) {
        const char *operator_text = long_operators[i];
        if (text[0] == operator_text[0] && strncmp(text, operator_text, strlen(operator_text)) == 0)
            return strlen(operator_text);
    }
    return 1;
}

static struct token read_token(const char *text)
{
    if (g_ascii_isdigit(text[0]) || (text[0] == '.' && g_ascii_isdigit(text[1])))
        return (struct token){TOKEN_NUMBER, text, .length = number_length(text)};
    if (is_word_character(*text))
        return (struct token){TOKEN_WORD, text, .length = word_length(text)};
    if (*text == '"' || *text == '\'')
        return (struct token){TOKEN_LITERAL, text, .length = literal_length(text)};
    return (struct token){TOKEN_PUNCTUATION, text, .length = punctuation_length(text)};
}

struct token_list tokenize(const char *source)
{
    struct token_list tokens = {0};
    int line = 1;
    bool starts_line = true;
    bool in_directive = false;

    for (const char *text = source; text && *text;) {
        size_t length = gap_length(text);
        if (*text == '\n') {
            starts_line = true;
            in_directive = false;
        } else if (length == 0) {
            struct token token = read_token(text);
            token.line = line;
            token.starts_directive = starts_line && token_is(&token, "#");
            in_directive = in_directive || token.starts_directive;
            token.in_directive = in_directive;
            *list_add(&tokens) = token;

            starts_line = false;
            length = token.length;
        }

        for (; length > 0; length--)
            line += *text++ == '\n';
    }
    return tokens;
}

void token_list_clear(struct token_list *tokens)
{
    g_free(tokens->items);
    *tokens = (struct token_list){0};
}

size_t count_tokens(const char *source)
{
    SCOPED(token_list) tokens = tokenize(source);
    return tokens.count;
}

bool token_is(const struct token *token, const char *text)
{
    return strncmp(token->text, text, token->length) == 0 && text[token->length] == '\0';
}

bool token_list_has(const struct token_list *tokens, size_t index, const char *text)
{
    return index < tokens->count && token_is(&tokens->items[index], text);
}

size_t token_list_match(const struct token_list *tokens, size_t open)
{
    long depth = 0;
    for (size_t i = open; i < tokens->count; i++) {
        const struct token *token = &tokens->items[i];
        if (token->kind != TOKEN_PUNCTUATION)
            continue;

        if (strchr("([{", *token->text))
            depth++;
        else if (strchr(")]}", *token->text) && --depth == 0)
            return i;
    }
    return tokens->count;
}

size_t token_list_directive_end(const struct token_list *tokens, size_t start)
{
    size_t end = start + 1;
    while (end < tokens->count && tokens->items[end].in_directive &&
           !tokens->items[end].starts_directive)
        end++;
    return end;
}

char *token_list_join(const struct token_list *tokens, size_t first, size_t end,
                      const char *between)
{
    GString *text = g_string_new(NULL);
    for (size_t i = first; i < end; i++) {
        if (i > first)
            g_string_append(text, between);
        g_string_append_len(text, tokens->items[i].text, (gssize)tokens->items[i].length);
    }
    return g_string_free(text, FALSE);
}
