#include "minimizer/oracle/statements.h"

enum {
    DEEPEST = 256 /* a stranger's source must not exhaust the stack */
};

struct token_list tokenize_code(const char *source)
{
    SCOPED(token_list) all = tokenize(source);
    struct token_list code = {0};
    FOR_EACH (token, all) {
        if (!token->in_directive)
            *list_add(&code) = *token;
    }
    return code;
}

static size_t after_brackets(const struct token_list *tokens, size_t open)
{
    size_t close = open < tokens->count ? token_list_match(tokens, open) : open;
    return MIN(close + 1, tokens->count);
}

static size_t after_semicolon(const struct token_list *tokens, size_t at)
{
    while (at < tokens->count && !token_list_has(tokens, at, ";")) {
        bool opens = token_list_has(tokens, at, "(") || token_list_has(tokens, at, "{");
        at = opens ? after_brackets(tokens, at) : at + 1;
    }
    return MIN(at + 1, tokens->count);
}

/* Labels and attributes stand before a statement of any kind, so each counts as one of its own. */
static size_t after_simple(const struct token_list *tokens, size_t begin)
{
    if (token_list_has(tokens, begin, "__attribute__"))
        return after_brackets(tokens, begin + 1);
    if (token_list_has(tokens, begin + 1, ":"))
        return begin + 2;
    if (token_list_has(tokens, begin, "case") && token_list_has(tokens, begin + 2, ":"))
        return begin + 3;
    return after_semicolon(tokens, begin);
}

static struct statement read_statement(const struct token_list *tokens, size_t begin, int depth);

static struct token_run read_part(const struct token_list *tokens, size_t begin, int depth)
{
    if (begin >= tokens->count || depth > DEEPEST)
        return (struct token_run){tokens->count, tokens->count};
    return read_statement(tokens, begin, depth + 1).whole;
}

static struct statement read_do(const struct token_list *tokens, size_t begin, int depth)
{
    struct token_run body = read_part(tokens, begin + 1, depth);
    size_t end = after_semicolon(tokens, body.end);
    return (struct statement){STATEMENT_LOOP, {begin, end}, {body.end, end}, .body = body};
}

/* One with a keyword and brackets before its body. */
static struct statement read_headed(const struct token_list *tokens, size_t begin,
                                    enum statement_kind kind, int depth)
{
    struct statement statement = {kind, .control = {begin, after_brackets(tokens, begin + 1)}};
    if (token_list_has(tokens, begin, "for"))
        statement.control.begin = MIN(after_semicolon(tokens, begin + 2), statement.control.end);

    statement.body = read_part(tokens, statement.control.end, depth);
    statement.whole = (struct token_run){begin, statement.body.end};
    if (token_list_has(tokens, begin, "if") && token_list_has(tokens, statement.body.end, "else")) {
        statement.otherwise = read_part(tokens, statement.body.end + 1, depth);
        statement.whole.end = statement.otherwise.end;
    }
    return statement;
}

static struct statement read_statement(const struct token_list *tokens, size_t begin, int depth)
{
    if (token_list_has(tokens, begin, "do"))
        return read_do(tokens, begin, depth);
    if (token_list_has(tokens, begin, "for") || token_list_has(tokens, begin, "while"))
        return read_headed(tokens, begin, STATEMENT_LOOP, depth);
    if (token_list_has(tokens, begin, "if") || token_list_has(tokens, begin, "switch"))
        return read_headed(tokens, begin, STATEMENT_BRANCH, depth);
    if (!token_list_has(tokens, begin, "{"))
        return (struct statement){STATEMENT_SIMPLE, .whole = {begin, after_simple(tokens, begin)}};

    size_t end = after_brackets(tokens, begin);
    return (struct statement){STATEMENT_BLOCK, {begin, end}, .body = {begin + 1, end - 1}};
}

struct statement statement_at(const struct token_list *tokens, size_t begin)
{
    return read_statement(tokens, begin, 0);
}
