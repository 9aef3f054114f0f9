#include "diagnosis/access/index_statements.h"

#include "diagnosis/context/phrases.h"
#include "source/clang/parser.h"

enum {
    MOST_STATEMENTS = 2
};

/* The source with its macros expanded. */
struct reading {
    struct source expanded;
    struct token_list tokens;
    GHashTable *names; /* in the subscripts, and not yet seen to be set */
};

static void reading_clear(struct reading *reading)
{
    token_list_clear(&reading->tokens);
    source_clear(&reading->expanded);
    g_hash_table_unref(reading->names);
}

static int line_of(const struct reading *reading, size_t token)
{
    const char *path = NULL;
    return source_origin(&reading->expanded, reading->tokens.items[token].line, &path);
}

static bool is_member(const struct token_list *tokens, size_t index)
{
    return token_list_has(tokens, index - 1, ".") || token_list_has(tokens, index - 1, "->");
}

/* And not a namespace, a class or an `extern "C"`. */
static bool opens_function(const struct token_list *tokens, size_t brace)
{
    return token_list_has(tokens, brace - 1, ")") || token_list_has(tokens, brace - 1, "const") ||
           token_list_has(tokens, brace - 1, "noexcept");
}

/* Gives the line's first token, and that of the body of its function. */
static size_t read_subscripts(struct reading *reading, int line, size_t *body)
{
    const struct token_list *tokens = &reading->tokens;
    size_t first = 0;
    int braces = 0;
    int brackets = 0;
    for (size_t i = 0; i < tokens->count && line_of(reading, i) <= line; i++) {
        if (braces == 0 && line_of(reading, i) < line)
            *body = i;
        braces += token_list_has(tokens, i, "{") && (braces > 0 || opens_function(tokens, i));
        braces -= braces > 0 && token_list_has(tokens, i, "}");
        if (line_of(reading, i) != line)
            continue;

        first = first ?: i;
        brackets += token_list_has(tokens, i, "[") - token_list_has(tokens, i, "]");
        if (brackets > 0 && tokens->items[i].kind == TOKEN_WORD && !is_member(tokens, i))
            g_hash_table_add(reading->names, token_list_join(tokens, i, i + 1, ""));
    }
    return first;
}

static bool is_set_at(const struct token_list *tokens, size_t index)
{
    static const char *const operators[] = {
        "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", NULL};
    g_autofree char *next = token_list_join(tokens, index + 1, index + 2, "");
    return g_strv_contains(operators, next) && !is_member(tokens, index);
}

void cite_index_statements(struct diagnosis_context *context, int line)
{
    if (line <= 0 || context_file(context) || !context->source.text)
        return;

    AUTO(parser) parser = NULL;
    AUTO(error) error = parser_open(context->target, &parser);
    SCOPED(unit) written = unit_of_program(context->model, context->launch.program);
    g_autofree char *text = error ? NULL : parser_expand_marked(parser, &written);
    if (!text)
        return;

    SCOPED(reading) reading = {source_from_text(text), .names = g_hash_table_new_full(
                                                           g_str_hash, g_str_equal, g_free, NULL)};
    reading.tokens = tokenize(reading.expanded.text);
    size_t body = 0;
    int cited = 0;
    int last = line;
    for (size_t i = read_subscripts(&reading, line, &body);
         i-- > body + 1 && cited < MOST_STATEMENTS;) {
        g_autofree char *name = token_list_join(&reading.tokens, i, i + 1, "");
        if (!is_set_at(&reading.tokens, i) || !g_hash_table_remove(reading.names, name) ||
            line_of(&reading, i) == last)
            continue;

        cited++;
        last = line_of(&reading, i);
        cite_other_line(context, phrase(context, "`%s` is set", name), last);
    }
}
